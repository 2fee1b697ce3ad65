import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { startBridge } from '../support/conversation.ts';
import { openCodeMissing, startOpenCodeModel } from '../support/opencode.ts';
import { describeNeeding } from '../support/programs.ts';

describeNeeding([{ met: !openCodeMissing, what: 'OpenCode' }], 'real OpenCode', () => {
  test('answers, writes a file once approved, and remembers after a restart, on each platform', async () => {
    await using openCode = await startOpenCodeModel();
    await using bridge = await startBridge({ config: { agent: openCode.table } });

    const threads = [];
    for (const room of bridge.rooms) {
      const { platform } = room.chat;
      const thread = room.mention(`hello from ${platform}`);
      await thread.shows(`You wrote: hello from ${platform}`);

      const file = join(openCode.table.working_dir, `${platform}.txt`);
      thread.say(`run: echo written > ${platform}.txt`);
      expect((await thread.card()).text).toContain(`echo written > ${platform}.txt`);
      expect(existsSync(file)).toBe(false);
      await thread.click('Allow once');
      await thread.shows('The command has run.');
      expect(readFileSync(file, 'utf8')).toBe('written\n');

      thread.say('thanks');
      await thread.shows('You wrote: thanks');
      await thread.settled();
      threads.push({ platform, thread, before: thread.botTexts() });
    }

    expect(await bridge.longthread.stop()).toBe(0);
    await bridge.longthread.start();

    for (const { platform, thread, before } of threads) {
      thread.say('history?');
      const history = `You said: hello from ${platform} | run: echo written > ${platform}.txt | thanks`;
      await thread.shows(history);
      await thread.settled();
      expect(thread.botTexts()).toEqual([...before, history]);
    }
  }, 300_000);
});
