import { wait } from '../chat/wait.ts';
import type { Services } from '../commands/command.ts';
import { SetupError } from '../config/setup-error.ts';
import type { ThreadRules } from '../contracts/signals.ts';
import { startGateway } from '../gateways/gateway.ts';
import type { Platform } from '../gateways/platforms.ts';
import { threadRules } from '../gateways/thread-rules.ts';
import { Marks } from '../temporal/marks.ts';
import { syncSchedules } from '../temporal/schedules.ts';
import { registerSearchAttributes } from '../temporal/search-attributes.ts';
import { Threads, type TemporalAccess } from '../temporal/threads.ts';
import type { Context } from './context.ts';

const FIRST_RETRY_MS = 5_000;
const LONGEST_RETRY_MS = 300_000;

/** What commands can reach on every platform. */
export type SharedServices = Omit<Services, 'platform' | 'chat' | 'rules' | 'log'>;

/** Connects every platform. It is fatal only if all those in the settings fail. */
export async function startGateways(
  context: Context,
  temporal: TemporalAccess,
  platforms: Platform[],
  temporalUi: string | undefined,
): Promise<SharedServices> {
  const { settings, signingKey, mask, closing, stack, health, say } = context;
  const searchable = await registerSearchAttributes(temporal);
  const threads = new Threads(temporal);
  const services = { threads, temporal, temporalUi, settings, signingKey, mask };
  const marks = new Marks(temporal);
  const gateways = stack.use(new AsyncDisposableStack());

  /** Resolves with what is wrong, if anything. */
  const connect = async (platform: Platform): Promise<string | undefined> => {
    const { name, label, access, chat } = platform;
    const log = context.log.child({ platform: name });
    const listener = platform.createListener();
    const rules = rulesOf(platform);
    const parts = { ...services, platform: name, access, chat, rules, log };
    try {
      const { presence } = gateways.use(await startGateway(listener, marks, parts));
      health.set(name, () => listener.problem);
      say(
        `${label}: ${presence.botName} listens in ${presence.places.join(', ') || 'no channel yet'}`,
      );
      for (const warning of presence.warnings) log.warn(warning);
      return undefined;
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      health.set(name, () => error.message);
      return error.message;
    }
  };
  const keepTrying = async (platform: Platform, problem: string): Promise<void> => {
    context.log.error(`${problem} Trying again in the background.`);
    for (let waitMs = FIRST_RETRY_MS; ; waitMs = Math.min(waitMs * 2, LONGEST_RETRY_MS)) {
      await wait(waitMs, closing);
      if (closing.aborted || !(await connect(platform))) return;
    }
  };

  const rulesOf = (platform: Platform): ThreadRules =>
    threadRules(settings, platform.access, searchable);
  const allRules = Object.fromEntries(
    platforms.map((platform) => [platform.name, rulesOf(platform)]),
  );
  await syncSchedules(temporal, settings.cron.jobs, allRules);

  const problems = await Promise.all(platforms.map(connect));
  // The browser chat always works, and must not hide that a token is wrong.
  const configured = problems.filter((_, index) => !platforms[index]?.routes);
  if (configured.length > 0 && configured.every(Boolean)) {
    throw new SetupError(configured.join('\n'));
  }
  for (const [index, platform] of platforms.entries()) {
    const problem = problems[index];
    if (!problem) continue;
    keepTrying(platform, problem).catch((error: unknown) => {
      if (!closing.aborted) context.log.error({ err: error }, `Gave up on ${platform.label}`);
    });
  }
  return services;
}
