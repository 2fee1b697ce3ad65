import { wait } from '../chat/persist.ts';
import type { AccessSettings, Settings } from '../config/settings.ts';
import { SetupError } from '../config/setup-error.ts';
import type { ThreadRules } from '../contracts/signals.ts';
import { startGateway } from '../gateways/gateway.ts';
import type { Platform } from '../gateways/platforms.ts';
import { Marks } from '../temporal/marks.ts';
import { registerSearchAttributes } from '../temporal/search-attributes.ts';
import { Threads, type TemporalAccess } from '../temporal/threads.ts';
import type { Context } from './context.ts';

const FIRST_RETRY_MS = 5_000;
const LONGEST_RETRY_MS = 300_000;

/** Connects every platform. One that fails is fatal only if no other works. */
export async function startGateways(
  context: Context,
  temporal: TemporalAccess,
  platforms: Platform[],
): Promise<void> {
  const { settings, mask, closing, stack, health, say } = context;
  const searchable = await registerSearchAttributes(temporal);
  const threads = new Threads(temporal);
  const marks = new Marks(temporal);
  const gateways = stack.use(new AsyncDisposableStack());

  /** Resolves with what is wrong, if anything. */
  const connect = async (platform: Platform): Promise<string | undefined> => {
    const { name, label, access, chat } = platform;
    const log = context.log.child({ platform: name });
    const listener = platform.createListener();
    const rules = threadRules(settings, access, searchable);
    const parts = { platform: name, access, chat, threads, rules, mask, closing, log };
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

  const problems = await Promise.all(platforms.map(connect));
  if (problems.every(Boolean)) throw new SetupError(problems.join('\n'));
  for (const [index, platform] of platforms.entries()) {
    const problem = problems[index];
    if (!problem) continue;
    keepTrying(platform, problem).catch((error: unknown) => {
      if (!closing.aborted) context.log.error({ err: error }, `Gave up on ${platform.label}`);
    });
  }
}

function threadRules(settings: Settings, access: AccessSettings, searchable: boolean): ThreadRules {
  const { pool, reactions } = settings;
  return {
    agent: settings.default_agent,
    joinsPrompts: access.message_processing_mode !== 'per-message',
    maxBotTurns: access.max_bot_turns,
    askAfterMs: settings.catch_up_ask_after,
    idleMs: Math.ceil(pool.session_ttl_hours * 3_600_000),
    hostTimeoutMs: Math.ceil(pool.host_timeout_secs * 1_000),
    queuedEmoji: reactions.enabled ? reactions.emojis.queued : undefined,
    searchable,
  };
}
