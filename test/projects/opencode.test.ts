import { expect, test } from '@jest/globals';
import { startBridge } from '../support/conversation.ts';
import { openCodeMissing, startOpenCodeModel } from '../support/opencode.ts';
import { describeNeeding } from '../support/programs.ts';
import { until } from '../support/until.ts';
import { Folder, serve } from '../workspaces/rig.ts';
import { ask, channelIn, projectsRoot, set } from './rig.ts';

const needs = ['git', { met: !openCodeMissing, what: 'OpenCode' }];

describeNeeding(needs, 'from an empty server to a project', () => {
  test('two threads of real OpenCode edit one file at once, and both go on after kill -9', async () => {
    await using openCode = await startOpenCodeModel();
    await using bridge = await startBridge({
      platforms: ['discord'],
      simulator: { rateLimits: false },
      config: { agent: openCode.table },
    });
    const room = bridge.on('discord');
    const { longthread } = bridge;
    const scratch = new Folder(longthread.home);
    using origin = await serve(
      new Folder(scratch.at('origin')).init().commit({ 'a.txt': 'base\n' }),
    );

    await ask(room, '/install', 'Made');
    const channel = await channelIn(room, 'opencode', 'bot-commands');
    await ask(room, '/project open shop', 'a fresh clone', {
      channel,
      values: { url: origin.url() },
    });
    room.channel = await channelIn(room, 'opencode', 'shop');
    await set(room, { permissions: 'allow' });

    // Each command edits the file and then stays running, until the test's end.
    const wait = `while [ -d ${scratch.path} ]; do sleep 0.2; done`;
    const threads = ['one', 'two'].map((word) => {
      const thread = room.say(`run: echo ${word} >> a.txt; ${wait}`);
      const file = `.worktrees/root/shop/discord-${thread.id}/a.txt`;
      return { word, thread, read: () => projectsRoot(room).read(file) };
    });
    for (const { word, read } of threads)
      await until(() => expect(read()).toBe(`base\n${word}\n`), 90_000);

    await longthread.stop('SIGKILL');
    await longthread.start();

    for (const { word, thread, read } of threads) {
      // The mock model answers the notice of the interruption like any other message.
      await until(() => expect(thread.botTexts().join()).toContain('You wrote:'), 90_000);
      await thread.settled();
      thread.say('run: echo more >> a.txt');
      await thread.shows('The command has run.');
      await thread.settled();
      expect(read()).toBe(`base\n${word}\nmore\n`);
    }
    expect(projectsRoot(room).read('shop/a.txt')).toBe('base\n');

    await threads[0]!.thread.command('/merge', 'Merged');
    expect(projectsRoot(room).read('shop/a.txt')).toBe('base\none\nmore\n');
    await threads[1]!.thread.command('/merge', 'a.txt');
    expect(projectsRoot(room).read('shop/a.txt')).toBe('base\none\nmore\n');
  }, 400_000);
});
