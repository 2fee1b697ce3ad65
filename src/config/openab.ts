// A config.toml written for OpenAB loads here. This is what becomes of each of its keys.
// https://github.com/openabdev/openab/blob/main/docs/config-reference.md
import { isTable, valueAt, type Remark, type Table } from './document.ts';

type Row = { keys: string[] } & (
  { verdict: 'honoured' } | { verdict: 'ignored' | 'refused'; advice: string }
);

/** Every key of `names` in every table of `tables`; both are lists with spaces between. */
function keysIn(tables: string, names: string): string[] {
  return tables.split(' ').flatMap((table) => names.split(' ').map((name) => `${table}.${name}`));
}

export const OPENAB_KEYS: readonly Row[] = [
  {
    verdict: 'honoured',
    keys: [
      ...keysIn('discord slack', 'bot_token allowed_channels allowed_users'),
      ...keysIn('discord slack', 'allow_all_channels allow_all_users allow_user_messages'),
      ...keysIn('discord slack', 'allow_bot_messages trusted_bot_ids max_bot_turns'),
      ...keysIn('discord slack', 'message_processing_mode'),
      ...keysIn('discord', 'allow_dm allowed_role_ids'),
      ...keysIn('slack', 'app_token'),
      ...keysIn('agent', 'command args working_dir env inherit_env'),
      ...keysIn('pool', 'max_sessions session_ttl_hours'),
      ...keysIn('reactions', 'enabled remove_after_reply tool_display'),
      ...keysIn('reactions.emojis', 'queued thinking tool coding web done error'),
      ...keysIn('reactions.timing', 'debounce_ms stall_soft_ms stall_hard_ms'),
      ...keysIn('reactions.timing', 'done_hold_ms error_hold_ms'),
      ...keysIn('markdown', 'tables'),
      ...keysIn('stt', 'enabled api_key model base_url echo_transcript'),
      ...keysIn('cron', 'jobs'),
    ],
  },
  {
    verdict: 'ignored',
    keys: ['gateway', 'telegram', 'line', 'wecom', 'googlechat', 'teams', 'feishu'],
    advice: 'longthread serves Discord and Slack only.',
  },
  {
    verdict: 'ignored',
    keys: keysIn('discord slack', 'max_buffered_messages max_batch_tokens'),
    advice: 'Waiting messages are kept in Temporal, under fixed limits.',
  },
  {
    verdict: 'ignored',
    keys: ['slack.assistant_mode'],
    advice: "Slack's native streaming is used wherever the workspace offers it.",
  },
  {
    verdict: 'ignored',
    keys: keysIn('pool', 'prompt_hard_timeout_secs hung_grace_secs'),
    advice: 'A turn may take any time; pool.stall_timeout_secs ends one that has gone silent.',
  },
  {
    verdict: 'ignored',
    keys: ['pool.default_config_options'],
    advice: "Set the model in the agent's args or its own settings, and see agent.permissions.",
  },
  {
    verdict: 'ignored',
    keys: ['reactions.mapping'],
    advice: 'A reaction is never taken as a message.',
  },
  {
    verdict: 'ignored',
    keys: ['workspace'],
    advice: 'Agents work in agent.working_dir.',
  },
  {
    verdict: 'ignored',
    keys: ['ambient'],
    advice: 'The bot reads only what is addressed to it.',
  },
  {
    verdict: 'ignored',
    keys: ['filestore'],
    advice: 'Attachments are not uploaded to an object store.',
  },
  {
    verdict: 'ignored',
    keys: keysIn('cron', 'usercron_enabled usercron_path'),
    advice: 'Move the jobs of that file into [[cron.jobs]].',
  },
  {
    verdict: 'refused',
    keys: ['hooks'],
    advice:
      'Skipping a hook could lose a backup or start a half-prepared agent. Run the scripts from your service manager or entry point, and remove [hooks].',
  },
  {
    verdict: 'refused',
    keys: ['secrets'],
    advice:
      'Put each secret in the environment or .env, write it as ${NAME}, and remove [secrets].',
  },
];

/** Takes the keys that only OpenAB has out of `document`, and says what became of each. */
export function removeOpenabKeys(document: Table): Record<'ignored' | 'refused', Remark[]> {
  const removed: Record<'ignored' | 'refused', Remark[]> = { ignored: [], refused: [] };
  for (const row of OPENAB_KEYS) {
    if (row.verdict === 'honoured') continue;
    for (const key of row.keys) {
      const path = key.split('.');
      const name = path.pop() ?? key;
      const table = valueAt(document, path);
      if (!isTable(table) || !(name in table)) continue;
      delete table[name];
      const message = `is an OpenAB setting that is ${row.verdict} here. ${row.advice}`;
      removed[row.verdict].push({ key, message });
    }
  }
  return removed;
}
