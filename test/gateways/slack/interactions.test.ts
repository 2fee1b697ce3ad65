import { expect, test } from '@jest/globals';
import { fixed, plain, type Post } from '../../../src/chat/post.ts';
import { until } from '../../support/until.ts';
import { slackRig } from './rig.ts';

const CHOICE: Post = {
  ...plain('Choose'),
  buttons: [{ id: 'code', label: 'Paste the code that you were shown', form: true }],
  menu: {
    id: 'model',
    placeholder: 'p'.repeat(300),
    options: [
      { value: 'a', label: 'A'.repeat(300), description: 'd'.repeat(300) },
      { value: 'nameless', label: ' ', description: '' },
    ],
  },
};

/** A rig in which alice has been offered a choice, in a thread or at channel level. */
async function offered(inThread = true) {
  const rig = await slackRig();
  await rig.start();
  await rig.slack.command('models', { thread: inThread ? rig.thread.id : undefined });
  await (await rig.event(0)).respond(CHOICE);
  return { ...rig, offer: rig.slack.privateMessages(rig.slack.users.alice)[0]! };
}

test('a command comes with its input as text, and with the people and groups in it', async () => {
  await using rig = await slackRig();
  const { slack } = rig;
  await rig.start();
  const targets = `${slack.mention(slack.users.bob)} ${slack.team.mention}`;
  await slack.command('/Remind', { direct: true, values: { targets, message: 'a < b' } });
  slack.say(`${rig.bot} /remind ${targets}`);
  const mentions = [
    { kind: 'user', id: slack.users.bob, name: 'bob' },
    { kind: 'role', id: slack.team.id, name: 'team' },
  ];
  expect(await rig.event(0)).toMatchObject({
    name: 'remind',
    input: 'targets:@bob (U0BOB) @team (S0TEAM) message:a < b',
    place: { isDirect: true },
    mentions,
  });
  expect(await rig.event(1)).toMatchObject({
    text: '/remind @bob (U0BOB) @team (S0TEAM)',
    mentions,
  });
});

test.each([true, false])(
  'a pick in a private menu knows its place (in a thread: %s)',
  async (inThread) => {
    await using rig = await offered(inThread);
    const { slack, offer } = rig;
    expect(offer.menu).toEqual([`${'A'.repeat(74)}…`, 'nameless']);
    await slack.pick(offer, 'nameless');
    const pick = await rig.event(1);
    expect(pick).toMatchObject({ buttonId: 'model', value: 'nameless' });
    expect(pick.thread?.id).toBe(inThread ? rig.thread.id : undefined);
    expect(pick.place.id).toBe(inThread ? rig.thread.id : slack.channels.main);

    await pick.respond(plain('Beside'));
    await pick.respond({ ...CHOICE, ...plain('Page 2') }, { replace: true });
    expect(slack.privateTexts(slack.users.alice)).toEqual(['Page 2', 'Beside']);
    await slack.pick(slack.privateMessages(slack.users.alice)[0]!, 'nameless');
    expect((await rig.event(2)).place).toEqual(pick.place);
  },
);

test('a private answer never replaces a message that everyone sees', async () => {
  await using rig = await slackRig();
  await rig.start();
  await rig.chat.post(rig.thread, 'k', fixed(CHOICE));
  await rig.slack.pick(rig.replies()[0]!, 'nameless');
  await (await rig.event(0)).respond(plain('Yours'), { replace: true });
  expect(rig.replies()).toMatchObject([{ text: 'Choose' }]);
  expect(rig.slack.privateTexts(rig.slack.users.alice)).toEqual(['Yours']);
});

test('a form is one click that holds what was typed, which is never logged', async () => {
  await using rig = await offered();
  await rig.slack.fill(rig.offer, rig.offer.buttons[0]!, 'SECRET <&>');
  expect(await rig.event(1)).toMatchObject({
    buttonId: 'code',
    value: 'SECRET <&>',
    sender: { name: 'alice' },
    thread: { id: rig.thread.id },
  });
  expect(rig.logLines.join()).not.toContain('SECRET');
});

test('a form that does not open says so', async () => {
  await using rig = await offered();
  const { slack, offer } = rig;
  slack.fail('views.open', { error: 'expired_trigger_id' });
  await slack.click(offer, offer.buttons[0]!);
  await until(() => expect(slack.privateTexts(slack.users.alice)[1]).toContain('Press the button'));
});

test('where the bot is not a member, answers past what Slack allows come as a DM', async () => {
  await using rig = await slackRig();
  const { slack } = rig;
  await rig.start();
  await slack.command('help', { channel: slack.channels.unjoined });
  for (const text of '123456') await (await rig.event(0)).respond(plain(text));
  expect(slack.privateTexts(slack.users.alice).join('')).toBe('12345');
  expect(slack.directMessages(slack.users.alice)).toMatchObject([{ text: '6' }]);
});
