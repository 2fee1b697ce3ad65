import { expect, test } from '@jest/globals';
import { startBridge } from '../support/conversation.ts';
import { openCodeMissing, startOpenCodeModel } from '../support/opencode.ts';
import { describeNeeding } from '../support/programs.ts';
import { until } from '../support/until.ts';

/** OpenCode's start can take longer than a thread's usual patience, on a busy machine. */
const START_MS = 120_000;

describeNeeding([{ met: !openCodeMissing, what: 'OpenCode' }], 'real OpenCode', () => {
  test('is woken once by its timer and once by its event, with its history, after a kill', async () => {
    await using openCode = await startOpenCodeModel();
    await using bridge = await startBridge({
      platforms: ['discord'],
      config: {
        agent: openCode.table,
        http: { console: false, public_url: 'https://example.com/bot' },
      },
    });
    const { longthread } = bridge;

    const thread = bridge
      .on('discord')
      .mention('call: wait_for_event {"description":"the deploy","timeout":"1h"}');
    await until(() => thread.botTexts().length > 0, START_MS);
    const { text } = await thread.shows(/The tool said: URL: [^]*Do not sleep or poll/);
    const path = /https:\/\/example.com(\/bot\/events\/\S+)/.exec(text)![1]!;
    const post = async () =>
      (await fetch(longthread.httpUrl + path, { method: 'POST', body: 'v2 is live' })).status;

    const second = thread.say('call: wake_me {"delay":"15s","note":"look at CI"}');
    await thread.shows('You will be woken in 15s');
    await thread.reacts('🆗', second);
    const wakings = () => thread.botTexts().filter((each) => each.includes('Woken: '));
    expect(wakings()).toEqual([]);
    const firstLog = longthread.stderr;
    await longthread.stop('SIGKILL');
    await longthread.start();

    await until(() => wakings().length > 0, START_MS);
    const history = 'You said: call: wait_for_event .*the deploy.* \\| call: wake_me .*look at CI';
    await thread.shows(new RegExp(`Woken: [^]*look at CI[^]*${history}`));
    expect(await post()).toBe(202);
    await thread.shows(new RegExp(`Woken: [^]*v2 is live[^]*${history}`));
    expect(await post()).toBe(410);

    thread.say('thanks');
    await thread.shows('You wrote: thanks');
    await thread.settled();
    expect(wakings()).toHaveLength(2);
    expect(firstLog + longthread.stderr).not.toContain(path.split('/').at(-1));
  }, 300_000);
});
