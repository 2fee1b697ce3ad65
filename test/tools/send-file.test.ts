import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { linkSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ChatError } from '../../src/chat/chat.ts';
import { Refusal } from '../../src/tools/tool.ts';
import { readWorkFile } from '../../src/tools/work-file.ts';
import { SECRET, startTools } from './rig.ts';

test('a text file is sent with its secrets masked, and any other file as it is', async () => {
  await using tools = await startTools();
  const files = {
    'report.md': [Buffer.from(`naïve ${SECRET}`), Buffer.from('naïve [masked]')],
    'odd.log': [Buffer.from(`\xff ${SECRET}`, 'latin1'), Buffer.from('\xff [masked]', 'latin1')],
    'full.png': [Buffer.alloc(1000, '\0\xff', 'latin1'), Buffer.alloc(1000, '\0\xff', 'latin1')],
  };
  for (const [name, [written, arrived]] of Object.entries(files)) {
    writeFileSync(join(tools.folder, name), written!);
    const answer = await tools.call('send_file', { path: name, caption: `see ${SECRET}` });
    expect(answer).toBe(`result: ${name} is posted in the thread.`);
    expect(tools.sent.at(-1)).toEqual({ name, data: arrived, caption: 'see [masked]' });
  }
  symlinkSync('report.md', join(tools.folder, 'latest.md'));
  const path = join(tools.folder, 'latest.md');
  expect(await tools.call('send_file', { path })).toMatch(/^result/);
});

test('only a regular file of the working folder is sent, and never one of our own', async () => {
  await using tools = await startTools();
  const at = (path: string) => join(tools.folder, path);
  mkdirSync(at('../work-2'));
  const own = ['config.toml', '.env', '.env.bak', 'state/signing-key', 'state/turns.db'];
  for (const path of [...own, '../outside', '../work-2/near']) writeFileSync(at(path), 'private');
  writeFileSync(at('large'), Buffer.alloc(1001));
  writeFileSync(at('empty'), '');
  symlinkSync('../outside', at('link-out'));
  symlinkSync('..', at('up'));
  symlinkSync('.env', at('link-env'));
  symlinkSync('state', at('link-state'));
  linkSync(at('state/turns.db'), at('hard'));
  execFileSync('mkfifo', [at('pipe')]);

  const refusals = {
    'outside your working folder': ['../outside', at('../work-2/near'), 'link-out', 'up/outside'],
    'belongs to longthread': [...own, 'link-env', 'link-state/signing-key'],
    'hard link': ['hard'],
    'not a regular file': ['pipe', '.'],
    '1001 bytes, and this chat takes 1000': ['large'],
    'is empty': ['empty'],
    'cannot be read': ['missing', 'large/more', 'a\0b'],
  };
  for (const [reason, paths] of Object.entries(refusals)) {
    for (const path of paths) {
      const answer = await tools.call('send_file', { path });
      expect([path, answer]).toEqual([path, expect.stringMatching(`^refused: .*${reason}`)]);
    }
  }
  expect(tools.sent).toEqual([]);
});

test('the agent hears why the chat did not take a file', async () => {
  await using tools = await startTools();
  writeFileSync(join(tools.folder, 'a.txt'), 'a');
  tools.desk.send = () => Promise.reject(new ChatError('unavailable', 'Slack is away.'));
  expect(await tools.call('send_file', { path: 'a.txt' })).toMatch(/^refused: .*Slack is away/);
});

// Elsewhere no agent is confined, so it can read what we can.
const onLinux = process.platform === 'linux' ? test : test.skip;

onLinux('a folder that turns into a link while it is read gives nothing away', async () => {
  await using tools = await startTools();
  const { folder, desk, hidden } = tools;
  mkdirSync(join(folder, 'real'));
  writeFileSync(join(folder, 'real/key'), 'harmless');
  writeFileSync(join(folder, 'state/key'), 'private');
  symlinkSync('state', join(folder, 'link'));
  const swap = `for (;;) for (const name of ['real', 'link']) {
    fs.renameSync(name, 'out'); fs.renameSync('out', name);
  }`;
  const swapper = spawn(process.execPath, ['-e', swap], { cwd: folder });
  const ended = once(swapper, 'close');
  const seen = new Set<string>();
  try {
    for (let tries = 0; tries < 1500 || !seen.has('harmless'); tries++) {
      const outcome = await readWorkFile('out/key', desk, hidden).catch((error) => error);
      if (!(outcome instanceof Refusal)) seen.add(String(outcome));
    }
  } finally {
    swapper.kill();
    await ended;
  }
  expect([...seen]).toEqual(['harmless']);
});
