import { expect, test } from '@jest/globals';
import { ask, folderOf, projectsRoot } from '../projects/rig.ts';
import { prepareBridge, Thread } from '../support/conversation.ts';
import { found, until } from '../support/until.ts';
import { connect, SIGNED } from '../workflows-timers/clock.ts';

test("a job in a project's channel works in that project", async () => {
  await using bridge = await prepareBridge({ simulator: { rateLimits: false }, config: SIGNED });
  const room = bridge.on('slack');
  const { chat, channel, longthread } = room;
  const jobs = [{ schedule: '0 0 29 2 *', platform: 'slack', channel, message: 'report' }];
  longthread.configure({ ...bridge.config, cron: { jobs } });
  await longthread.start();
  await ask(room, '/project open shop', 'shop');

  await using temporal = await connect(longthread);
  const { schedule } = temporal.client;
  await until(async () => {
    const [{ scheduleId }] = await Array.fromAsync(schedule.list());
    await schedule.getHandle(scheduleId).trigger();
    return true;
  });
  const post = await found(() =>
    chat.channelMessages(channel).find(({ text }) => text.includes('Scheduled prompt')),
  );
  const thread = new Thread(room, post);
  await thread.shows('echo: report');
  expect(folderOf(room, thread)).toBe(projectsRoot(room).at('shop'));
}, 120_000);
