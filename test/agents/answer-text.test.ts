import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { AnswerText } from '../../src/agents/answer-text.ts';
import { alsoMasking } from '../../src/agents/process-mask.ts';
import { createMask } from '../../src/config/mask.ts';
import { until } from '../support/until.ts';
import { prompt, SECRET, startRig } from './rig.ts';

const BODY = 'a1B2c3D4e5'.repeat(4);
const mask = alsoMasking(createMask(['d41f-77aa-9c0d', `github_pat_1${BODY}`]), ['n0t-for-you']);

/** What shows after each chunk, if the agent pauses there. */
function shown(chunks: string[]): string[] {
  const text = new AnswerText(mask);
  return [...chunks.map((chunk) => text.push(chunk) + text.catchUp()), text.flush()];
}

test('an agent that falls silent has its last word shown whole', async () => {
  await using rig = await startRig();
  using lease = await rig.acquire();
  const said = `build 1${SECRET.slice(0, 2)}`;
  const turn = prompt(lease.session, `!say ${said}\n!gate go\n!say done`);
  await until(() => turn.text() === said);
  rig.scripted.open('go');
  await turn.outcome;
  expect(turn.text()).toBe(`${said}\n\ndone`);
});

test.each([
  'started',
  'Pushed to github',
  'It takes a Bearer token',
  'It uses Bearer authentication.',
  'Now the OTHER',
  'Set OTEL_ENDPOINT',
  'Trying sk-learn',
  'Version 1.x',
])('a pause after %j holds nothing back', (text) => {
  expect(shown([text])).toEqual([text, '']);
});

test.each([
  [['key d4', '1f-77', 'aa-9c0d!'], 'key d4[masked]!'],
  [['key d41f-77', 'aa-9c0d!'], 'key [masked]!'],
  [['key gh', `p_${BODY}`, '!'], 'key gh[masked]!'],
  [['Bearer a1B2c3', BODY, '!'], 'Bearer [masked]!'],
])('a secret with pauses in it, %j, is still masked', (chunks, expected) => {
  expect(shown(chunks).join('')).toBe(expected);
});

test('wherever the pauses fall, text with no secret comes out once and whole', async () => {
  const piece = fc.constantFrom(
    'd',
    'd4',
    '1',
    'n0',
    'git',
    'hub',
    'Bearer ',
    'OT',
    'x',
    ' ',
    '😀',
  );
  await fc.assert(
    fc.property(fc.array(piece), (chunks) => {
      const whole = chunks.join('');
      fc.pre(mask.text(whole) === whole);
      expect(shown(chunks).join('')).toBe(whole);
    }),
    { seed: 1, numRuns: 500 },
  );
});
