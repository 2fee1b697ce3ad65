import { expect, test } from '@jest/globals';
import { PLATFORMS, startBridge } from '../support/conversation.ts';
import { blocksTagged, call, flush, turnEnds } from './waiting-words.ts';

test('after kill -9, an open question is answered and a parked turn goes on', async () => {
  await using bridge = await startBridge({
    platforms: [...PLATFORMS, 'web'],
    config: { reactions: { enabled: false } },
  });
  const ask = call('ask_user', { question: 'Where to?', choices: ['Oslo'] });
  const asking = bridge.rooms.map((room) => room.mention(ask));
  const parked = bridge.rooms.map((room) => room.mention('!say half\n!limit 3600'));
  for (const thread of asking) await Promise.all([thread.card('Oslo'), thread.shows('result:')]);
  for (const thread of parked)
    await Promise.all([thread.card('Try now'), turnEnds(thread, 'half')]);

  await bridge.longthread.stop('SIGKILL');
  await bridge.longthread.start();

  await Promise.all([
    ...asking.map(async (thread) => {
      await thread.click('Oslo');
      await thread.shows(/heard: .*Oslo/);
      expect((await flush(thread)).match(/❓/g)).toHaveLength(1);
      expect(blocksTagged(thread, 'user_answer')).toHaveLength(1);
    }),
    ...parked.map(async (thread) => {
      await thread.click('Try now');
      await thread.shows('continuing');
      expect((await flush(thread)).match(/half|continuing/g)).toEqual(['half', 'continuing']);
    }),
  ]);
}, 180_000);
