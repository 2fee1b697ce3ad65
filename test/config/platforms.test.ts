import { describe, expect, test } from '@jest/globals';
import { load, mistakesIn } from './folder.ts';

describe.each([
  ['discord', 'bot_token = "token"', '"42"'],
  ['slack', 'bot_token = "xoxb-1"\napp_token = "xapp-1"', '"U42"'],
])('who may use the bot on %s', (platform, tokens, id) => {
  const withKeys = (keys) => `[${platform}]\n${tokens}\n${keys.replaceAll('ID', id)}`;

  test.each([
    ['allowed_users = [ID]', true, false],
    ['allowed_channels = [ID]', false, true],
    ['allowed_channels = [ID]\nallow_all_users = true', false, true],
    ['allowed_channels = [ID]\nallowed_users = [ID]\nallow_all_users = false', false, false],
    ['allow_all_channels = true\nallow_all_users = true', true, true],
  ])('%j starts', async (keys, allow_all_channels, allow_all_users) => {
    const { settings } = await load(withKeys(keys));
    expect(settings[platform]).toMatchObject({ allow_all_channels, allow_all_users });
  });

  test.each([
    ['', 'allowed_users is empty'],
    ['allow_all_users = true', 'allowed_users is empty'],
    ['allow_all_channels = "${BLANK}"\nallow_all_users = "${BLANK}"', 'allowed_users is empty'],
    ['allowed_channels = [ID]\nallowed_users = ["${BLANK}"]', 'allowed_users[0] must be'],
    ['allowed_channels = [ID]\nallowed_users = ID', 'allowed_users must be a list'],
    ['allowed_channels = [ID]\nallow_all_users = false', 'allow_all_users is false, but'],
    ['allowed_users = [ID]\nallow_all_users = true', 'allow_all_users is true, but'],
    ['allowed_channels = ["#general"]', 'allowed_channels[0] must be'],
    ['allowed_users = [1.2345678901234568e18]', 'allowed_users[0] must be'],
  ])('%j is refused', async (keys, reason) => {
    expect(await mistakesIn(withKeys(keys), { BLANK: '' })).toEqual([
      expect.stringContaining(`${platform}.${reason}`),
    ]);
  });
});
