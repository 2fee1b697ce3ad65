import type { AccessSettings, Settings } from '../config/settings.ts';
import type { ThreadRules } from '../contracts/signals.ts';

/** The part of the settings that a platform's threads carry with them. */
export function threadRules(
  settings: Settings,
  access: AccessSettings,
  searchable: boolean,
): ThreadRules {
  const { pool, reactions } = settings;
  return {
    agent: settings.default_agent,
    joinsPrompts: access.message_processing_mode !== 'per-message',
    steers: access.message_processing_mode === 'steer',
    maxBotTurns: access.max_bot_turns,
    askAfterMs: settings.catch_up_ask_after,
    idleMs: Math.ceil(pool.session_ttl_hours * 3_600_000),
    hostTimeoutMs: Math.ceil(pool.host_timeout_secs * 1_000),
    queuedEmoji: reactions.enabled ? reactions.emojis.queued : undefined,
    searchable,
  };
}
