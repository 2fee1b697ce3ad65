import { lstatSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Draft } from '../../src/cli/setup/draft.ts';
import { parseDocument } from '../../src/config/document.ts';
import { Machine } from './machine.ts';

const open = ({ home, dir }: Machine) => Draft.open({ env: {}, home, cwd: dir });

test.each([
  ['dotted keys', 'discord.allowed_users = [1] # note\ndiscord.allow_all_users = false\n'],
  ['an inline table', 'discord = { allowed_users = [1], allow_all_users = false } # note\n'],
  [
    'a list on several lines',
    '[discord] # note\nallow_all_users = false\nallowed_users = [\n  1,\n]\n',
  ],
  [
    'Windows line ends',
    '\uFEFF# note\r\n[discord]\r\nallow_all_users = false\r\nallowed_users = []',
  ],
  [
    'cron jobs',
    "[discord]\n[pool]\nsession_ttl_hours = 24.0\n[[cron.jobs]] # note\nmessage = '''\na\n'''\n",
  ],
])('settings with %s take a change and keep their comment', async (_, text) => {
  await using machine = new Machine();
  machine.write(machine.configFile, text);
  const draft = await open(machine);
  draft.set(['discord', 'allowed_users'], ['1', '2']);
  draft.set(['discord', 'allow_all_users'], undefined);
  draft.set(['discord', 'bot_token'], '${TOKEN}');
  draft.set(['agents', 'claude', 'preset'], 'claude');
  await draft.save();
  const saved = machine.read(machine.configFile);
  expect(saved).toContain('# note');
  expect(parseDocument(saved, '')).toEqual({
    ...parseDocument(text, ''),
    discord: { allowed_users: ['1', '2'], bot_token: '${TOKEN}' },
    agents: { claude: { preset: 'claude' } },
  });
});

test('a link stays a link, and an edit that was made meanwhile is kept', async () => {
  await using machine = new Machine();
  const [real, link] = [join(machine.home, 'dotfiles/bot.toml'), join(machine.dir, 'config.toml')];
  machine.write(real, '');
  symlinkSync(real, link);
  const draft = await open(machine);
  draft.set(['agent', 'preset'], 'codex');
  machine.write(real, 'name = "ops"\n');
  await draft.save();
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(parseDocument(machine.read(real), '')).toEqual({
    name: 'ops',
    agent: { preset: 'codex' },
  });
});
