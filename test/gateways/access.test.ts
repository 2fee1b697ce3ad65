import { describe, expect, test } from '@jest/globals';
import { discordSchema } from '../../src/config/platforms.ts';
import { isForBot, refusedBy } from '../../src/gateways/access.ts';
import { PromptRate } from '../../src/gateways/prompt-rate.ts';

const SENDERS = {
  listed: { id: '1' },
  stranger: { id: '2' },
  guest: { id: '3', isOutsider: true },
  'listed guest': { id: '1', isOutsider: true },
  bot: { id: '4', isBot: true },
};
const PLACES = {
  listed: { channelId: '10', isDirect: false },
  unlisted: { channelId: '11', isDirect: false },
  hub: { channelId: '13', isDirect: false, installers: ['9'] },
  'own hub': { channelId: '13', isDirect: false, installers: ['2'] },
  direct: { channelId: '12', isDirect: true },
};
const users = { allowed_users: ['1'] };
const channels = { allowed_channels: ['10'] };
const both = { ...users, ...channels };
const open = { allow_all_channels: true, allow_all_users: true };
const bots = { allow_bot_messages: 'mentions' };
const access = (keys) => discordSchema.parse({ bot_token: 'token', ...keys });

describe('the access rule', () => {
  test.each([
    ['listed', 'listed', both, undefined],
    ['listed', 'unlisted', both, 'allowed_channels'],
    ['stranger', 'listed', both, 'allowed_users'],
    ['listed', 'unlisted', users, undefined],
    ['stranger', 'unlisted', users, 'allowed_users'],
    ['stranger', 'listed', channels, undefined],
    ['stranger', 'unlisted', channels, 'allowed_channels'],
    ['stranger', 'unlisted', open, undefined],
    ['guest', 'listed', channels, 'allowed_users'],
    ['guest', 'listed', open, 'allowed_users'],
    ['listed guest', 'listed', both, undefined],
    ['listed', 'direct', both, 'allow_dm'],
    ['listed', 'direct', { ...both, allow_dm: true }, undefined],
    ['stranger', 'direct', { ...open, allow_dm: true }, 'allowed_users'],
    ['bot', 'listed', open, 'allow_bot_messages'],
    ['bot', 'listed', { ...both, trusted_bot_ids: ['4'] }, 'allow_bot_messages'],
    ['bot', 'listed', { ...both, ...bots }, 'allowed_users'],
    ['bot', 'listed', { ...both, ...bots, trusted_bot_ids: ['4'] }, undefined],
    ['bot', 'unlisted', { ...both, ...bots, trusted_bot_ids: ['4'] }, 'allowed_channels'],
    ['stranger', 'listed', { ...both, approvers: ['2'] }, 'allowed_users'],
    ['listed', 'hub', both, undefined],
    ['stranger', 'hub', both, 'allowed_users'],
    ['stranger', 'own hub', both, 'allowed_users'],
    ['stranger', 'hub', channels, 'allowed_users'],
    ['stranger', 'own hub', channels, undefined],
    ['stranger', 'hub', { ...channels, admin_users: ['2'] }, undefined],
    ['stranger', 'hub', { allowed_channels: ['13'] }, undefined],
    ['stranger', 'hub', open, undefined],
    ['bot', 'hub', { ...channels, ...bots }, 'allowed_users'],
  ])('a prompt from %s in %s with %j is refused by %s', (who, where, keys, key) => {
    expect(refusedBy(access(keys), SENDERS[who], PLACES[where], 'prompter')).toBe(key);
  });

  test.each([
    ['listed', 'listed', both, undefined],
    ['stranger', 'listed', both, 'allowed_users'],
    ['listed', 'listed', { ...both, approvers: ['2'] }, 'approvers'],
    ['stranger', 'listed', { ...both, approvers: ['2'] }, undefined],
    ['stranger', 'unlisted', { ...both, approvers: ['2'] }, 'allowed_channels'],
    ['bot', 'listed', { ...open, ...bots, approvers: ['4'] }, 'approvers'],
    ['stranger', 'hub', channels, 'allowed_users'],
  ])('an approval from %s in %s with %j is refused by %s', (who, where, keys, key) => {
    expect(refusedBy(access(keys), SENDERS[who], PLACES[where], 'approver')).toBe(key);
  });

  test.each([
    [{ addressee: 'bot', opensThread: true }, {}, 'yes'],
    [{ thread: PLACES.direct }, { allow_user_messages: 'mentions' }, 'yes'],
    [{ opensThread: true }, { allow_user_messages: 'involved' }, 'no'],
    [{ addressee: 'other' }, { allow_user_messages: 'involved' }, 'no'],
    [{}, {}, 'if-sole-bot'],
    [{}, { allow_user_messages: 'involved' }, 'if-ours'],
    [{}, { allow_user_messages: 'mentions' }, 'no'],
    [{ sender: SENDERS.bot }, bots, 'no'],
    [{ sender: SENDERS.bot }, { allow_bot_messages: 'all' }, 'if-ours'],
  ])('a message %j with %j is for the bot: %s', (fields, keys, meant) => {
    const reply = { addressee: 'nobody', thread: PLACES.listed, sender: SENDERS.listed };
    expect(isForBot(access({ ...both, ...keys }), { ...reply, ...fields })).toBe(meant);
  });
});

test('a flood of prompts is refused in words once, for its sender and its minute alone', () => {
  const rate = new PromptRate();
  const verdicts = Array.from({ length: 122 }, (_, at) => rate.count('alice', at));
  expect(verdicts).toEqual([...Array(120).fill('fine'), 'first-excess', 'excess']);
  expect([rate.count('bob', 0), rate.count('alice', 60_000)]).toEqual(['fine', 'fine']);
});
