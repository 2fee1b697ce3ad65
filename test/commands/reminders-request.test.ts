import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { reminderPosts } from '../../src/commands/reminder-posts.ts';
import { parseReminder, reminderRequest } from '../../src/commands/reminder-request.ts';
import { discordFormat } from '../../src/gateways/discord/render.ts';
import { format as slackFormat } from '../../src/gateways/slack/blocks.ts';

const MINUTE = 60_000;
const sender = { id: '1', name: 'alice', displayName: 'Alice', isBot: false, isOutsider: false };
const bob = { kind: 'user', id: '2', name: 'Bob (Ops)' } as const;
const team = { kind: 'role', id: '3', name: 'team' } as const;
const everyone = { kind: 'role', id: '4', name: '@everyone' } as const;
const people = (count) =>
  Array.from({ length: count }, (_, n) => ({ ...bob, id: `1${String(n).padStart(18, '0')}` }));
const written = (...all) => all.map(({ name, id }) => `@${name} (${id})`).join(' ');
const both = written(bob, team);

function read(text, mentions: any[] = [bob, team, everyone], from = sender) {
  return reminderRequest({ input: parseReminder(text, mentions), mentions, sender: from });
}

test.each([
  `${both} check the build in 1h30m`,
  `${both} check the build 1H 30m`,
  `${both} in 1 hour 30 minutes, check the build`,
  `${both} 90m check the build`,
  `in 1h30m ${both} check the build`,
  `1.5h ${written(bob)}, and ${written(team, bob)}: check the build`,
  `delay:1H 30m targets:${both} message:check the build`,
])('"%s" is understood', (text) => {
  expect(read(text)).toEqual({
    targets: [bob, team],
    text: 'check the build',
    delayMs: 90 * MINUTE,
  });
});

test.each([
  ['me 3d printer check in 1m', '3d printer check', 1],
  ['me in 30d the trial ends in 2d', 'the trial ends in 2d', 30 * 1440],
  ['me 5m meet\nat the door', 'meet\nat the door', 5],
  [`me ask ${written(bob)} about message:x in 2m`, 'ask @Bob (Ops) about message:x', 2],
])('"%s" keeps its message, and reminds only the sender', (typed, text, minutes) => {
  const targets = [{ kind: 'user', id: '1', name: 'Alice' }];
  expect(read(typed)).toEqual({ targets, text, delayMs: minutes * MINUTE });
});

test.each([
  ['', 'Say whom'],
  ['meet Bob in 5m', 'Say whom'],
  [`@here ${written(everyone)} lunch in 5m`, 'not everyone'],
  ['me in 5m', 'what the reminder is about'],
  ...['', '5', '0m', '0.9m', '90s', '30d1m', '-5m', '1w', '999999999d'].map((delay) => [
    `targets:me message:lunch delay:${delay}`,
    'from 1m to 30d',
  ]),
])('"%s" is refused with "%s"', (text, advice) => {
  expect(read(text)).toContain(advice);
});

test('10 targets and 1,800 characters are taken, and one more of either is not', () => {
  const ask = (count, length) =>
    read(`${written(...people(count))} ${'😀'.repeat(length)} in 5m`, people(count));
  expect(ask(10, 1800)).toMatchObject({ targets: people(10), text: '😀'.repeat(1800) });
  expect(ask(11, 1)).toContain('at most 10 targets');
  expect(ask(1, 1801)).toContain('at most 1800 characters');
});

test('a bot sets none', () => {
  expect(read('me lunch in 5m', [], { ...sender, isBot: true })).toContain('Only people');
});

test.each([
  ['discord', discordFormat],
  ['slack', slackFormat],
])('any text arrives whole, in messages that fit, with one ping (%s)', async (_, format) => {
  const unit = fc.constantFrom('a', ' ', '*', '\n', '😀', '\u202e', '\u0301', '@here', '<');
  const texts = fc.tuple(fc.string({ unit, minLength: 1 }), fc.integer({ min: 1, max: 400 }));
  const property = fc.property(texts, ([piece, times]) => {
    const text = Array.from(piece.repeat(times)).slice(0, 1800).join('');
    const targets = people(10);
    const posts = reminderPosts(format, { from: bob, targets, text });
    const quotes = posts.flatMap(({ blocks }) => blocks.filter((block) => block.kind === 'quote'));
    expect(quotes.map((quote) => quote.text).join('')).toBe(text);
    expect(posts.flatMap(({ notify = [] }) => notify)).toEqual(targets.map(({ id }) => id));
    for (const { blocks } of posts) {
      const size = blocks.reduce((sum, block) => sum + format.measure(block), 0);
      expect(size).toBeLessThanOrEqual(format.capacity);
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 100 });
});
