import type { AccessSettings, Settings } from '../config/settings.ts';
import { SetupError } from '../config/setup-error.ts';
import type { ThreadRules } from '../contracts/signals.ts';
import { startGateway } from '../gateways/gateway.ts';
import type { Platform } from '../gateways/platforms.ts';
import { Marks } from '../temporal/marks.ts';
import { registerSearchAttributes } from '../temporal/search-attributes.ts';
import { Threads, type TemporalAccess } from '../temporal/threads.ts';
import type { Context } from './context.ts';

/** Connects every platform. One that is set up wrongly is fatal only if no other works. */
export async function startGateways(
  context: Context,
  temporal: TemporalAccess,
  platforms: Platform[],
): Promise<void> {
  const { settings, mask, closing, stack, health, say } = context;
  const searchable = await registerSearchAttributes(temporal);
  const threads = new Threads(temporal);
  const marks = new Marks(temporal);
  const mistakes: SetupError[] = [];

  const connect = async (platform: Platform): Promise<void> => {
    const { name, label, access, chat } = platform;
    const log = context.log.child({ platform: name });
    const listener = platform.createListener();
    const rules = threadRules(settings, access, searchable);
    const parts = { platform: name, access, chat, threads, rules, mask, closing, log };
    try {
      const { presence } = stack.use(await startGateway(listener, marks, parts));
      health.set(name, () => listener.problem);
      say(
        `${label}: ${presence.botName} listens in ${presence.places.join(', ') || 'no channel yet'}`,
      );
      for (const warning of presence.warnings) log.warn(warning);
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      mistakes.push(error);
      health.set(name, () => error.message);
    }
  };
  await Promise.all(platforms.map(connect));

  const message = mistakes.map((mistake) => mistake.message).join('\n');
  if (mistakes.length === platforms.length) throw new SetupError(message);
  if (message) context.log.error(message);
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
