import { describe, expect, test } from '@jest/globals';
import { persist } from '../../../src/chat/persist.ts';
import { fixed, plain } from '../../../src/chat/post.ts';
import EMOJIS from '../../../src/gateways/slack/emoji-names.json' with { type: 'json' };
import { EMOJI_TABLE } from '../../support/slack/emoji-table.ts';
import { final, live, slackRig, STOP } from './rig.ts';

const PINGS = '<!channel> <!here|here> @everyone <!subteam^S1> <@U0BOB>';

describe.each([
  ['streams', true],
  ['edits', false],
])('with %s', (_, streaming) => {
  test('a reply grows under a Stop button that works, and is gone at the end', async () => {
    await using rig = await slackRig({ streaming });
    const { chat, thread, slack } = rig;
    await rig.start();
    const id = await chat.post(thread, 'k', live('One'));
    await chat.edit(thread, id, live('One two'));
    expect(rig.replies()).toMatchObject([{ text: 'One two', buttons: ['Stop'] }]);

    await slack.click(rig.replies()[0]!, 'Stop');
    expect(await rig.event(0)).toMatchObject({ buttonId: STOP.id, thread: { id: thread.id } });
    await chat.edit(thread, id, final('One two three'));
    expect(rig.replies()).toMatchObject([{ text: 'One two three', buttons: [] }]);
  });

  test('a post whose response was lost is not posted again', async () => {
    await using rig = await slackRig({ streaming });
    const { chat, thread, slack } = rig;
    slack.fail(streaming ? 'chat.startStream' : 'chat.postMessage', 'lost-response');
    await expect(chat.post(thread, 'k', live('One'))).rejects.toMatchObject({
      kind: 'unavailable',
    });
    const id = await chat.post(thread, 'k', live('One'));
    await chat.edit(thread, id, live('One two'));
    expect(rig.replies()).toMatchObject([{ id, text: 'One two' }]);
  });

  test.each(['lost-response', 'server-error', 'rate-limit'] as const)(
    'an edit that meets a %s neither loses nor doubles text',
    async (fault) => {
      await using rig = await slackRig({ streaming });
      const { chat, thread, slack } = rig;
      const id = await chat.post(thread, 'k', live('One'));
      slack.fail('edit', fault, 2);
      await persist(() => chat.edit(thread, id, live('One two')));
      await persist(() => chat.edit(thread, id, live('One two three')));
      expect(rig.replies()).toMatchObject([{ text: 'One two three', buttons: ['Stop'] }]);
    },
  );

  test('each process in turn finds the post and goes on in it', async () => {
    await using rig = await slackRig({ streaming });
    const { thread } = rig;
    const since = Date.now();
    const id = await rig.chat.post(thread, 'k', live('One'));
    for (const text of ['One two', 'One two three']) {
      const chat = rig.newChat();
      expect(await chat.findPost(thread, 'other', plain(''), since)).toBeUndefined();
      expect(await chat.findPost(thread, 'k', plain(''), since)).toBe(id);
      await chat.edit(thread, id, live(text));
      expect(rig.replies()).toMatchObject([{ text }]);
    }
  });

  test('only the person in notify is ever pinged', async () => {
    await using rig = await slackRig({ streaming });
    const { chat, thread, slack } = rig;
    const blocks = [
      PINGS,
      ...(['text', 'note', 'code'] as const).map((kind) => ({ kind, text: PINGS })),
      { kind: 'step', id: 's', title: PINGS, state: 'done' } as const,
    ];
    const id = await chat.post(thread, 'a', live(...blocks));
    slack.fail('chat.update', { error: 'invalid_blocks' });
    await chat.edit(thread, id, final(...blocks));
    await chat.post(thread, 'b', fixed({ ...plain(PINGS), notify: [slack.users.alice] }));
    expect(rig.replies().map(({ pinged }) => pinged)).toEqual([[], [slack.users.alice]]);
    expect(rig.replies()[0]?.text.split(PINGS)).toHaveLength(6);
  });

  test.each(['字', '&', '<@U'])('a message that is full of %s fits', async (piece) => {
    await using rig = await slackRig({ streaming });
    const { chat, thread } = rig;
    for (const kind of ['markdown', 'text', 'note', 'code'] as const) {
      let text = piece;
      const fits = (longer: string) =>
        chat.format.measure({ kind, text: longer }) <= chat.format.capacity;
      while (fits(text + piece.repeat(10))) text += piece.repeat(10);
      const id = await chat.post(thread, kind, live({ kind, text }));
      await chat.edit(thread, id, final({ kind, text }));
      expect(rig.replies().at(-1)?.text).toBe(text);
    }
    expect(rig.slack.calls.filter(({ error }) => error && error !== 'feature_disabled')).toEqual(
      [],
    );
  });
});

test('half-written Markdown is healed in an edit, and code is left as it is', async () => {
  await using rig = await slackRig({ streaming: false });
  const code = '```py\na ** 2  # &amp;lt; <b>\n```\n[link](https://example.com/?a&b)';
  await rig.chat.post(rig.thread, 'k', live(`${code} **bol`));
  expect(rig.replies()[0]?.text).toBe(`${code} **bol**`);
});

test('posts that meet a 429 arrive once, in order, in their newest state', async () => {
  await using rig = await slackRig();
  const { chat, thread, slack } = rig;
  await chat.post(thread, '1', final('one'));
  slack.fail('post', 'rate-limit');
  const render = () => plain(slack.calls.at(-1)?.status === 429 ? 'two, newer' : 'two');
  await chat.post(thread, '2', { urgent: true, render });
  await chat.post(thread, '3', final('three'));
  expect(rig.replies().map(({ text }) => text)).toEqual(['one', 'two, newer', 'three']);
  expect(slack.calls.filter(({ status }) => status === 429)).toHaveLength(1);
});

test('a message that Slack refuses goes as text with its buttons, or else fails', async () => {
  await using rig = await slackRig({ streaming: false });
  const { chat, thread, slack } = rig;
  slack.fail('chat.postMessage', { error: 'invalid_blocks' });
  await chat.post(thread, 'a', live('# Title'));
  expect(rig.replies()).toMatchObject([{ text: '# Title', buttons: ['Stop'] }]);
  slack.fail('chat.postMessage', { error: 'invalid_blocks' }, 2);
  await expect(chat.post(thread, 'b', final('x'))).rejects.toMatchObject({ kind: 'rejected' });
});

test('an error says whether the message is gone or the thread is out of reach', async () => {
  await using rig = await slackRig();
  const { chat, thread, slack } = rig;
  const id = await chat.post(thread, 'a', live('x'));
  await chat.remove(thread, id);
  await chat.remove(thread, id);
  await expect(chat.edit(thread, id, live('xy'))).rejects.toMatchObject({ kind: 'message-gone' });

  const outside = rig.newThread('hi', { channel: slack.channels.unjoined });
  await expect(chat.post(outside, 'b', live('x'))).rejects.toThrow('/invite');
  slack.setWritable(false);
  await expect(chat.post(thread, 'c', live('x'))).rejects.toMatchObject({ kind: 'unreachable' });
  slack.setWritable(true);
  slack.deleteThread(thread.id);
  await expect(chat.post(thread, 'd', live('x'))).rejects.toMatchObject({ kind: 'unreachable' });
});

test('reactions go by Unicode, and repeating one is no error', async () => {
  await using rig = await slackRig();
  const { chat, thread, slack } = rig;
  const message = { channelId: thread.channelId, id: slack.say('x', { thread: thread.id }).id };
  const emojis = ['🤔', '🔥', '👨‍💻', '⚡', '🆗', '😱', '🥱', '😨', '🚫', '✌️'];
  for (const emoji of ['👀', '👀', ...emojis]) await chat.react(message, emoji);
  await chat.unreact(message, '👀');
  await chat.unreact(message, '👀');
  expect(rig.replies()[0]?.reactions).toEqual(emojis);
  expect(await rig.newChat().ownReactions(thread, message)).toEqual(emojis);
  await expect(chat.react(message, 'x')).rejects.toThrow('[reactions.emojis]');
});

test("the table of emojis is that of Slack's data set", () => {
  expect(EMOJIS).toEqual(EMOJI_TABLE);
});

test('a line pings just the people and groups in notify, at the top of a channel or DM', async () => {
  await using rig = await slackRig();
  const { chat, slack } = rig;
  const { alice, bob } = slack.users;
  const parts = [
    { kind: 'user', id: alice, name: 'alice' },
    ` ${PINGS} `,
    { kind: 'user', id: bob, name: 'bob' },
    '',
    { kind: 'role', id: slack.team.id, name: 'team' },
  ] as const;
  const draft = fixed({
    blocks: [
      { kind: 'line', parts: [...parts] },
      { kind: 'quote', text: PINGS },
    ],
    notify: [alice, slack.team.id],
  });
  const text = `@alice ${PINGS} @bob@team`;
  slack.fail('chat.postMessage', 'lost-response');
  const id = await persist(() => chat.post(chat.channel(slack.channels.other), 'a', draft));
  expect(slack.channelMessages(slack.channels.other)).toMatchObject([
    {
      text: `<@${alice}> ${PINGS} @bob<!subteam^S0TEAM>\n> ${PINGS}`,
      pinged: [alice, slack.team.id],
    },
  ]);
  const under = chat.threadUnder(slack.channels.other, id);
  await chat.post(under, 'b', final('below'));
  expect(rig.replies({ ...rig.thread, ...under })).toMatchObject([{ text: 'below' }]);

  slack.fail('chat.postMessage', { error: 'invalid_blocks' });
  await chat.post(await chat.direct(bob), 'c', draft);
  expect(slack.directMessages(bob)).toMatchObject([
    { text: expect.stringContaining(text), pinged: [alice, slack.team.id] },
  ]);
});

test('another thread streams and is read while 5,000 messages are', async () => {
  await using rig = await slackRig({ pageSize: 200 });
  const { chat, slack, thread } = rig;
  const long = rig.newThread(`${rig.bot} start`, {
    files: [{ name: 'a.txt', data: Buffer.from('a') }],
  });
  slack.backfill(long.id, 5000);
  const past = [];
  let elsewhere: Promise<number> | undefined;
  for await (const message of chat.history(long)) {
    past.push(message);
    elsewhere ??= chat.post(thread, 'k', live('One')).then(() => past.length);
  }
  expect(await elsewhere).toBeLessThan(5001);
  expect(await Array.fromAsync(chat.history(thread))).toHaveLength(2);
  expect(past[0]).toMatchObject({ text: 'old 5000', mentionsBot: false });
  expect(past[5000]).toMatchObject({
    text: 'start',
    mentionsBot: true,
    files: [{ name: 'a.txt' }],
  });
  expect(slack.calls.filter(({ error }) => error)).toEqual([]);
});

test('history is plain text, newest first, down to an alert that has no text', async () => {
  await using rig = await slackRig({ pageSize: 2 });
  const { chat, slack } = rig;
  const thread = rig.newThread('', {
    fields: {
      user: undefined,
      subtype: 'bot_message',
      bot_id: 'B0ALERTS',
      username: 'alerts',
      blocks: [{ type: 'section', text: { type: 'mrkdwn', text: 'Disk &gt; 90%' } }],
      attachments: [{ title: 'db-1', fields: [{ title: 'Zone', value: 'eu' }] }],
    },
  });
  slack.say('joined', { thread: thread.id, fields: { subtype: 'channel_join' } });
  slack.say(`ask ${slack.mention(slack.users.bob)}`, { thread: thread.id });
  const answer = `**a** <b> &amp; ${'long '.repeat(200)}end`;
  await chat.post(thread, 'k', live(answer));
  expect(await Array.fromAsync(chat.history(thread))).toMatchObject([
    { isOwn: true, text: answer, buttonIds: [STOP.id] },
    { isOwn: false, author: { name: 'alice' }, text: 'ask @bob (U0BOB)' },
    { author: { name: 'alerts', isBot: true }, text: 'Disk > 90%\ndb-1\nZone: eu' },
  ]);
});
