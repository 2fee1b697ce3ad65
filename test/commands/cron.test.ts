import type { ScheduleHandle } from '@temporalio/client';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { prepareBridge, Thread } from '../support/conversation.ts';
import type { Bridge, Room } from '../support/conversation.ts';
import { found, until } from '../support/until.ts';
import { connect, SIGNED } from '../workflows-timers/clock.ts';
import { sideBySide } from './side-by-side.ts';

const TIMEOUT_MS = 120_000;
/** The tests start the runs themselves. */
const RARELY = '0 0 29 2 *';

let bridge: Bridge;
/** Threads that people began, which a job names in `thread_id`. */
const standing = new Map<Room, Thread>();

beforeAll(async () => {
  bridge = await prepareBridge({
    simulator: { rateLimits: false },
    access: () => ({ max_bot_turns: 1 }),
    config: { ...SIGNED, reactions: { enabled: true } },
  });
  const jobs = bridge.rooms.flatMap((room) => {
    const { platform } = room.chat;
    const thread = room.say('Reports go here');
    thread.say('Fine by me', { user: room.users.bob });
    standing.set(room, thread);
    return [
      { sender_name: 'slow', message: `!say begun\n!gate ${platform}` },
      { sender_name: 'asker', message: '!ask deploy' },
      { sender_name: 'reporter', message: 'report', thread_id: thread.first.id },
      { sender_name: 'sleeper', message: 'wake up' },
    ].map((job) => ({ schedule: RARELY, platform, channel: room.channel, ...job }));
  });
  bridge.longthread.configure({ ...bridge.config, cron: { jobs } });
  await bridge.longthread.start();
}, TIMEOUT_MS);
afterAll(() => bridge?.[Symbol.asyncDispose]());

/** The Schedule of a room's job. */
async function jobOf({ chat, longthread }: Room, senderName: string) {
  const temporal = await connect(longthread);
  const { schedule } = temporal.client;
  const handle = await until(async () => {
    for await (const { scheduleId } of schedule.list()) {
      const [job]: any = (await schedule.getHandle(scheduleId).describe()).action.args;
      if (job.platform === chat.platform && job.senderName === senderName) {
        return schedule.getHandle(scheduleId);
      }
    }
    return null;
  });
  return Object.assign(handle!, { [Symbol.asyncDispose]: () => temporal[Symbol.asyncDispose]() });
}

/** Waits until a job has had this many runs, and all have ended. */
function ended(job: ScheduleHandle, runs: number) {
  return until(async () => {
    const { info } = await job.describe();
    expect([info.numActionsTaken, info.runningActions]).toEqual([runs, []]);
  });
}

function threadsOf(room: Room, senderName: string): Thread[] {
  return room.chat
    .channelMessages(room.channel)
    .filter(({ text }) => text.includes(`Scheduled prompt from ${senderName}:`))
    .map((message) => new Thread(room, message));
}

const onBoth = sideBySide(() => bridge);

onBoth(
  'a run opens one thread despite a retry, and no other starts until its turn ends',
  async (room) => {
    await using job = await jobOf(room, 'slow');
    room.chat.fail('post', 'lost-response');
    await job.trigger('SKIP');
    const thread = await found(() => threadsOf(room, 'slow')[0]);
    await thread.shows(/^begun/);
    // Long enough for a run that did not wait for its turn to have ended.
    const checkAt = Date.now() + 5000;
    thread.say('and then this');
    await until(() => Date.now() > checkAt);
    await job.trigger('SKIP');
    await until(async () => (await job.describe()).info.numActionsSkippedOverlap === 1);

    room.agent.open(room.chat.platform);
    await thread.shows('echo: and then this');
    await ended(job, 1);
    expect(threadsOf(room, 'slow')).toHaveLength(1);
    expect(thread.prompts()).toHaveLength(2);
  },
);

onBoth('a run may ask for approval', async (room) => {
  await using job = await jobOf(room, 'asker');
  await job.trigger('SKIP');
  const thread = await found(() => threadsOf(room, 'asker')[0]);
  const card = await thread.click('Allow once');
  expect([card.pinged, card.text.includes('cron')]).toEqual([[], false]);
  await thread.shows('ran: deploy');
});

onBoth("runs in thread_id share its session, and do not count as a bot's", async (room) => {
  await using job = await jobOf(room, 'reporter');
  const thread = standing.get(room)!;
  for (const runs of [1, 2]) {
    await job.trigger('SKIP');
    await ended(job, runs);
  }
  thread.say('thanks');
  await thread.shows('echo: thanks');
  expect(thread.botTexts().filter((text) => text.includes('echo: report'))).toHaveLength(2);
  expect(new Set(thread.prompts().map(({ sessionId }) => sessionId)).size).toBe(1);
  await thread.reacts('🆗', thread.botMessages()[0]);
});

test('a run that follows another raises no false alarm about signatures', () => {
  expect(bridge.longthread.log.filter(({ msg }) => msg?.includes('our signature'))).toEqual([]);
});

test(
  'a job that fell due several times while the bot was down runs once',
  async () => {
    const { rooms, longthread } = bridge;
    const endAt = new Date(Date.now() + 8000);
    const spec = { intervals: [{ every: 1000 }], startAt: new Date(+endAt - 3000), endAt };
    for (const room of rooms) {
      await using job = await jobOf(room, 'sleeper');
      await job.update((previous) => ({ ...previous, spec }));
    }
    await longthread.stop();
    await until(() => Date.now() > +endAt);
    await longthread.start();

    for (const room of rooms) {
      await (await found(() => threadsOf(room, 'sleeper')[0])).shows('echo: wake up');
      await using job = await jobOf(room, 'sleeper');
      await ended(job, 1);
      expect((await job.describe()).info.numActionsSkippedOverlap).toBeGreaterThan(1);
      expect(threadsOf(room, 'sleeper')).toHaveLength(1);
    }
  },
  TIMEOUT_MS,
);
