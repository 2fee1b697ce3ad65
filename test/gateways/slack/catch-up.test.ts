import { expect, test } from '@jest/globals';
import type { ThreadRef } from '../../../src/chat/places.ts';
import { tsAt } from '../../../src/gateways/slack/ids.ts';
import { final, slackRig } from './rig.ts';

const daysAgo = (days: number) => Date.now() - days * 24 * 60 * 60_000;
const dated = (days: number) => ({ fields: { ts: tsAt(daysAgo(days)) } });

async function missed({ listener }: Awaited<ReturnType<typeof slackRig>>, known: ThreadRef[] = []) {
  const batches = await Array.fromAsync(listener.missed(daysAgo(1), async () => known));
  return batches.map((batch) => batch.map(({ text }) => text));
}

test('missed messages come thread by thread, recently active threads first', async () => {
  await using rig = await slackRig({}, { allow_dm: true });
  const { slack } = rig;
  const ancient = rig.newThread('ancient', dated(400));
  const lastWeek = rig.newThread('last week', dated(7));
  rig.newThread('quiet', dated(6));
  slack.say('answered', { thread: lastWeek.id, ...dated(5) });
  slack.say('one', { thread: lastWeek.id });
  await rig.chat.post(lastWeek, 'k', final('ours'));
  slack.say('two', { thread: lastWeek.id, fields: { subtype: 'thread_broadcast' } });
  slack.say('not allowed', { channel: slack.channels.other });
  slack.say('psst', { direct: true });
  slack.say('still there?', { thread: ancient.id });

  const batches = [['still there?'], ['psst'], ['one', 'two'], ['hello']];
  expect(await missed(rig, [ancient])).toEqual(batches);
});

test('every page is read, through a 429 and past a channel that the bot has left', async () => {
  await using rig = await slackRig({ pageSize: 2 });
  const { slack, thread } = rig;
  const left = rig.newThread('gone', { channel: slack.channels.unjoined });
  for (const text of ['a', 'b', 'c']) slack.say(text, { thread: thread.id });
  for (const text of ['x', 'y']) slack.say(text);
  slack.fail('read', 'rate-limit');
  expect(await missed(rig, [left])).toEqual([['y'], ['x'], ['hello', 'a', 'b', 'c']]);
});

test('a scan that Slack fails is an error, never an empty result', async () => {
  await using rig = await slackRig();
  rig.slack.fail('read', 'server-error');
  await expect(missed(rig)).rejects.toMatchObject({ kind: 'unavailable' });
});

test('a message from history is the event that it was live, also once edited', async () => {
  await using rig = await slackRig();
  const { slack, listener } = rig;
  await rig.start();
  const root = slack.say(`${rig.bot} hi`);
  const { respond: _, ...event } = await rig.event(0);
  slack.edit(root, `${rig.bot} hello`);
  const { thread, at } = event;
  expect(await listener.missedIn(thread, at - 1)).toMatchObject([{ ...event, text: 'hello' }]);
  expect(await listener.missedIn(thread, at)).toEqual([]);
  slack.deleteThread(thread.id);
  expect(await listener.missedIn(thread, 0)).toEqual([]);
});
