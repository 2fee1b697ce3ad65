import { expect, test } from '@jest/globals';
import { plain } from '../../../src/chat/post.ts';
import { until } from '../../support/until.ts';
import { final, live, slackRig } from './rig.ts';

test('a mention opens a thread, and a reply belongs to it', async () => {
  await using rig = await slackRig();
  const { slack } = rig;
  await rig.start();
  const root = slack.say(`${rig.bot} fix it`);
  slack.say('and this', { thread: root.thread, fields: { subtype: 'thread_broadcast' } });
  slack.say(`${slack.mention(slack.users.bob)} see`, { thread: root.thread });
  slack.say('psst', { direct: true });
  await rig.event(3);

  const thread = { id: root.thread, rootId: root.id, channelId: slack.channels.main };
  expect(rig.events).toMatchObject([
    {
      id: root.thread,
      text: 'fix it',
      addressee: 'bot',
      opensThread: true,
      thread: { ...thread, starter: { id: slack.users.alice } },
      sender: { name: 'alice', isBot: false, isOutsider: false },
    },
    { text: 'and this', addressee: 'nobody', opensThread: false, thread },
    { text: '@bob (U0BOB) see', addressee: 'other' },
    { text: 'psst', opensThread: true, thread: { isDirect: true } },
  ]);
});

test('a mention has one id however it arrives, and editing it sends no new one', async () => {
  await using rig = await slackRig({ mentionEvents: ['app_mention', 'message'] });
  const { slack } = rig;
  await rig.start();
  const root = slack.say(`${rig.bot} hi`);
  slack.redeliver(root);
  const mention = { channel: slack.channels.main, ts: root.id, user: root.author, text: rig.bot };
  slack.emit({ type: 'app_mention', ...mention, edited: { ts: root.id } });
  await until(() => slack.acked.length === 5);
  expect(rig.events.map(({ id }) => id)).toEqual(Array(4).fill(root.thread));
});

test('markup and a shared message reach the agent as plain text', async () => {
  await using rig = await slackRig({}, { allowed_role_ids: ['S0AGENTS'] });
  const { slack } = rig;
  await rig.start();
  const text =
    '<!subteam^S0AGENTS|@agents> ask <@U0BOB> in <#C1|dev>: a &lt; b &amp;&amp; &amp;lt; <!here> ' +
    '<https://x.test/?a&amp;b|docs> <https://y.test> <http://main.py|main.py> <mailto:a@b.test|a@b.test>';
  slack.say('', {
    fields: { text },
    quote: { ...slack.messages(rig.thread.id)[0]!, text: 'x < y' },
  });
  expect(await rig.event(0)).toMatchObject({
    addressee: 'bot',
    text: 'ask @bob (U0BOB) in #dev (C1): a < b && &lt; @here docs (https://x.test/?a&b) https://y.test main.py a@b.test',
    quote: { author: 'alice', text: 'x < y' },
  });
});

test('guests, people from elsewhere and people whom Slack does not know are outsiders', async () => {
  await using rig = await slackRig();
  const { guest, external, otherBot } = rig.slack.users;
  await rig.start();
  for (const user of [guest, external, 'U0NOBODY', otherBot]) rig.slack.say('hi', { user });
  await rig.event(3);
  const outsider = { sender: { isOutsider: true } };
  const bot = { sender: { isOutsider: false, isBot: true } };
  expect(rig.events).toMatchObject([outsider, outsider, outsider, bot]);
});

test('a slow look-up keeps the order, and listed people need none', async () => {
  await using rig = await slackRig({}, { allowed_users: ['U0ALICE'] });
  const { slack } = rig;
  await rig.start();
  const callsAtStart = slack.calls.length;
  slack.fail('users.info', 'server-error');
  slack.say('first', { user: slack.users.bob });
  slack.say('second');
  await rig.event(1);
  expect(rig.events).toMatchObject([
    { text: 'first', sender: { name: 'bob', isOutsider: false } },
    { text: 'second' },
  ]);
  expect(slack.calls.slice(callsAtStart).map(({ status }) => status)).toEqual([500, 200]);
});

test('a member is not taken for an outsider, however long Slack cannot say who they are', async () => {
  await using rig = await slackRig({}, { allowed_users: [] });
  await rig.start();
  rig.slack.fail('users.info', 'server-error', 7);
  rig.slack.say('hello', { user: rig.slack.users.bob });
  await rig.event(0);
  expect(rig.events[0]).toMatchObject({ sender: { name: 'bob', isOutsider: false } });
});

test('a message with hundreds of mentions holds up nobody', async () => {
  await using rig = await slackRig();
  const { slack } = rig;
  await rig.start();
  const everyone = Array.from({ length: 200 }, (_, n) => slack.mention(`U${n}`));
  slack.say(everyone.join(' '), { user: slack.users.mallory });
  slack.say('next');
  expect(await rig.event(1)).toMatchObject({ text: 'next', sender: { isOutsider: false } });
  expect((await rig.event(0)).text).toContain('@U199 (U199)');
});

test("the bot's own writes and Slack's notices are no events", async () => {
  await using rig = await slackRig();
  const { slack, chat, thread } = rig;
  await rig.start();
  const id = await chat.post(thread, 'k', live('One'));
  await chat.edit(thread, id, final('Two'));
  await chat.remove(thread, id);
  slack.say('joined', { fields: { subtype: 'channel_join' } });
  slack.unfurl(slack.messages(thread.id)[0]!);
  slack.emit({ type: 'message' });
  slack.say('last');
  expect(await rig.event(0)).toMatchObject({ text: 'last' });
});

test('edits and deletes are revisions, and a thread is deleted once nothing is left', async () => {
  await using rig = await slackRig();
  const { slack, thread } = rig;
  const reply = slack.say('a', { thread: thread.id });
  await rig.start();
  slack.edit(reply, `${rig.bot} a & b`);
  slack.delete(slack.messages(thread.id)[0]!);
  slack.deleteThread(thread.id);
  await rig.event(3);
  expect(rig.events.map((event: any) => [event.kind, event.messageId, event.text])).toEqual([
    ['revision', reply.id, 'a & b'],
    ['revision', thread.rootId, undefined],
    ['revision', reply.id, undefined],
    ['deletion', undefined, undefined],
  ]);
  expect(new Set(rig.events.map(({ id }) => id)).size).toBe(4);
});

test('an event is acknowledged once it is stored, and a command at once', async () => {
  await using rig = await slackRig();
  const { slack } = rig;
  const stored = Promise.withResolvers<void>();
  rig.inbox.store = () => stored.promise;
  await rig.start();
  slack.say('hi');
  await slack.slash('help');
  await rig.event(1);
  expect(slack.acked).toMatchObject([{ command: '/longthread' }]);
  stored.resolve();
  await until(() => expect(slack.acked[1]).toMatchObject({ event: { text: 'hi' } }));
});

test('an event that could not be stored comes again', async () => {
  await using rig = await slackRig();
  rig.inbox.store = async () => {
    if (rig.events.length === 1) throw new Error('Not now');
  };
  await rig.start();
  const { thread: id } = rig.slack.say('hi');
  await until(() => rig.slack.acked.length === 1);
  expect(rig.events).toMatchObject([{ id }, { id }]);
});

test("/longthread and Slack's own Stop are commands, and answers are private", async () => {
  await using rig = await slackRig();
  const { slack, thread } = rig;
  await rig.start();
  await slack.slash('remind 1h a &amp; b', { channel: slack.channels.unjoined });
  await slack.slash('');
  slack.stopNatively(thread.id);
  await slack.command('/status', { thread: thread.id });
  await rig.event(3);
  expect(rig.events).toMatchObject([
    { kind: 'command', name: 'remind', input: '1h a & b', place: { id: slack.channels.unjoined } },
    { kind: 'command', name: 'help' },
    { kind: 'command', name: 'cancel', thread: { id: thread.id } },
    { kind: 'message', text: '/status', addressee: 'bot' },
  ]);
  expect(rig.events[0]).not.toHaveProperty('thread');

  for (const index of [0, 2, 3]) await (await rig.event(index)).respond(plain(`<${index}>`));
  expect(slack.privateTexts(slack.users.alice)).toEqual(['<0>', '<2>', '<3>']);
  expect(rig.replies()).toHaveLength(1);
});
