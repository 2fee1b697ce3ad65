import { expect, test } from '@jest/globals';
import { parse, stringify } from 'smol-toml';
import { valueAt } from '../../src/config/document.ts';
import { OPENAB_KEYS } from '../../src/config/openab.ts';
import { DISCORD, load, mistakesIn } from './folder.ts';

const keysThatAre = (verdict) =>
  OPENAB_KEYS.filter((row) => row.verdict === verdict).flatMap((row) => row.keys);

function settingsWith(key) {
  const document = parse(`${DISCORD}[slack]\nbot_token="b"\napp_token="a"\nallowed_users=["U1"]`);
  const path = key.split('.');
  const name = path.pop();
  path.reduce((table, part) => (table[part] ??= {}), document)[name] = '${UNSET}';
  return stringify(document);
}

const access = (id) => ({
  bot_token: 'token',
  allowed_channels: [id],
  allowed_users: [id],
  allow_all_channels: false,
  allow_all_users: false,
  allow_user_messages: 'involved',
  allow_bot_messages: 'mentions',
  trusted_bot_ids: [id],
  max_bot_turns: 5,
  message_processing_mode: 'per-message',
});

test('every honoured key keeps the value that it was given', async () => {
  const given = {
    discord: { ...access('1'), allow_dm: true, allowed_role_ids: ['2'] },
    slack: { ...access('U1'), app_token: 'token' },
    agent: { command: 'x', args: ['a'], working_dir: '/w', env: { A: 'b' }, inherit_env: ['C'] },
    pool: { max_sessions: 3, session_ttl_hours: 4 },
    reactions: {
      enabled: false,
      remove_after_reply: true,
      tool_display: 'full',
      emojis: {
        queued: '🍎',
        thinking: '🍐',
        tool: '🍊',
        coding: '🍋',
        web: '🍌',
        done: '🍉',
        error: '🍇',
      },
      timing: {
        debounce_ms: 1,
        stall_soft_ms: 2,
        stall_hard_ms: 3,
        done_hold_ms: 4,
        error_hold_ms: 5,
      },
    },
    markdown: { tables: 'bullets' },
    stt: {
      enabled: true,
      api_key: 'k',
      model: 'm',
      base_url: 'http://stt',
      echo_transcript: false,
    },
    cron: {
      jobs: [
        {
          enabled: true,
          schedule: '0 9 * * 1-5',
          channel: 'C1',
          message: 'Hello',
          platform: 'slack',
          sender_name: 'Ops',
          timezone: 'Asia/Taipei',
          thread_id: '1.2',
        },
      ],
    },
  };
  const { settings, warnings } = await load(stringify(given));
  const loaded = { ...settings, agent: settings.agents.x };
  for (const key of keysThatAre('honoured')) {
    const path = key.split('.');
    expect([key, valueAt(loaded, path)]).toEqual([key, valueAt(given, path) ?? 'not given']);
  }
  expect(warnings).toEqual([]);
});

test.each(keysThatAre('ignored'))('%s is ignored with a warning', async (key) => {
  const { warnings } = await load(settingsWith(key));
  expect(warnings).toEqual([
    expect.stringContaining(`${key} is an OpenAB setting that is ignored`),
  ]);
});

test.each(keysThatAre('refused'))('%s is refused with the fix', async (key) => {
  expect(await mistakesIn(settingsWith(key))).toEqual([expect.stringContaining(`remove [${key}]`)]);
});

test("OpenAB's other spellings are understood", async () => {
  const { settings } = await load(`${DISCORD}
    message_processing_mode = "per_lane"
    allow_bot_messages = "none"
    [reactions]
    tool_display = "hidden"`);
  expect(settings).toMatchObject({
    discord: { message_processing_mode: 'per-message', allow_bot_messages: 'off' },
    reactions: { tool_display: 'none' },
  });
});
