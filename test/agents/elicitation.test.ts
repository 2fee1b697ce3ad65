import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { PASSED_OVER } from '../../src/contracts/turn.ts';
import { found } from '../support/until.ts';
import { prompt, SECRET, startRig } from './rig.ts';

let rig;
let lease;
// The policy that would be quickest to answer by itself.
beforeAll(async () => {
  rig = await startRig({ agent: { permissions: 'deny' } });
  lease = await rig.acquire();
});
afterAll(() => rig[Symbol.asyncDispose]());

/** Has the agent send a form, and gives these answers in turn. */
async function fill(params, answers: (string | undefined)[] = [], session = lease.session) {
  const turn = prompt(session, `!elicit ${JSON.stringify(params)}`);
  for (const [index, id] of answers.entries()) (await found(() => turn.asked[index])).answer(id);
  await turn.outcome;
  const asked = turn.asked.map(({ request }) => request);
  return { response: JSON.parse(turn.text()), asked, decided: turn.decided };
}

const form = (properties, required: string[] = [], message = 'Set it up') => ({
  message,
  requestedSchema: { type: 'object', properties, required },
});
const labels = ({ choices }) => choices.map(({ label }) => label);
const option = (label, description?) => ({ const: label, title: label, description });
const size = { type: 'string', enum: ['small', 'large'] };

describe('a form', () => {
  test('is asked field by field, under any policy, and again where an answer does not fit', async () => {
    const fields = {
      size,
      public: { type: 'boolean', title: 'Is it public?' },
      count: { type: 'integer', title: 'Copies', minimum: 1 },
      mail: { type: 'string', format: 'email' },
      port: { type: 'number', default: 80 },
      note: { type: 'string' },
    };
    const answers =
      'answer-2 answer-2 typed:two typed:0 typed:2 typed:me typed:a@example.com answer-1 deny';
    const { response, asked } = await fill(form(fields, ['count']), answers.split(' '));
    expect(response).toEqual({
      action: 'accept',
      content: { size: 'large', public: false, count: 2, mail: 'a@example.com', port: 80 },
    });
    expect(asked.slice(0, 6).map((q) => [q.title, q.detail?.text, labels(q), q.takesText])).toEqual(
      [
        ['size (1 of 6)', 'Set it up', ['small', 'large', 'Skip'], false],
        ['Is it public? (2 of 6)', undefined, ['Yes', 'No', 'Skip'], false],
        ['Copies (3 of 6)', undefined, ['Skip'], true],
        ['Copies (3 of 6)', expect.stringContaining('not a number'), ['Skip'], true],
        ['Copies (3 of 6)', expect.stringContaining('at least 1'), ['Skip'], true],
        ['mail (4 of 6)', undefined, ['Skip'], true],
      ],
    );
    expect(asked.every(({ isQuestion }) => isQuestion)).toBe(true);
    expect(new Set(asked.map(({ fingerprint }) => fingerprint)).size).toBe(6);
  });

  test.each([
    ['a required field is skipped', ['deny'], ['a'], 'decline'],
    ['every field is skipped', ['deny', 'deny'], [], 'decline'],
    ['a message is written instead', ['answer-1', PASSED_OVER], [], 'decline'],
    ['its question is withdrawn', [undefined], [], 'cancel'],
  ])('is not accepted when %s', async (_, answers, required, action) => {
    expect((await fill(form({ a: size, b: size }, required), answers)).response).toEqual({
      action,
    });
  });

  test("of Claude Code's reads as its questions, with own words and several picks", async () => {
    const other = { type: 'string', title: 'Other' };
    const stores = [option('Postgres', 'Big'), option('SQLite', 'Small')];
    const fields = {
      question_0: { type: 'string', title: 'Store', description: 'Which one?', oneOf: stores },
      question_0_custom: other,
      question_1: { type: 'array', description: 'Which to test?', items: { anyOf: stores } },
      question_1_custom: other,
    };
    const params = form(fields, [], 'Please answer the following questions.');
    const { response, asked } = await fill(params, ['typed:DuckDB', 'typed:2, postgres']);
    expect(response.content).toEqual({
      question_0_custom: 'DuckDB',
      question_1: ['SQLite', 'Postgres'],
    });
    expect(asked[0]).toMatchObject({
      title: 'Store: Which one? (1 of 2)',
      detail: { text: '1. Postgres: Big\n2. SQLite: Small' },
    });
  });

  test("of Codex's takes own words as its note", async () => {
    const oneOf = [option('Postgres'), option('None of the above')];
    const fields = {
      db: { type: 'string', title: 'Which one?', description: 'Store', oneOf },
      db_note: { type: 'string', _meta: { codex: { questionId: 'db', role: 'user_note' } } },
    };
    const params = form(fields, ['db'], 'Codex needs your input to continue.');
    const { response, asked } = await fill(params, ['typed:DuckDB']);
    expect(response.content).toEqual({ db: 'None of the above', db_note: 'DuckDB' });
    expect([asked[0].title, labels(asked[0])]).toEqual(['Store: Which one?', ['Postgres', 'Skip']]);
  });

  test('with more options than buttons lists them, and a secret in it is masked', async () => {
    const many = Array.from({ length: 30 }, (_, index) => `${SECRET} ${index + 1}`);
    const params = form({ a: { type: 'string', enum: many } }, [], `Use ${SECRET}?`);
    const { asked } = await fill(params, ['typed:31', 'typed:30']);
    expect(labels(asked[0])).toEqual(['Skip']);
    expect(asked[1].detail.text).toMatch(/not in the list.*30\. \[masked\] 30/s);
    expect(JSON.stringify(asked)).not.toContain(SECRET);
  });

  test.each([
    ['20 fields', Object.fromEntries(Array.from({ length: 21 }, (_, n) => [`f${n}`, size]))],
    ['50000 characters', { a: { type: 'string', title: 'x'.repeat(50_000) } }],
    ['A secret cannot', { a: { type: 'string', _meta: { codex: { isSecret: true } } } }],
  ])('is refused with the reason: %s', async (reason, fields) => {
    expect((await fill(form(fields))).response.error.message).toContain(reason);
  });

  test.each([
    form({}),
    { ...form({ persist: size }), _meta: { codex_approval_kind: 'mcp_tool_call' } },
  ])('that only lets a tool go ahead is an approval, under the policy', async (params) => {
    const { response, decided } = await fill(params);
    expect([response, decided]).toEqual([{ action: 'decline' }, ['deny: Set it up']]);

    await using asking = await startRig();
    const allowed = await fill(params, ['allow'], (await asking.acquire()).session);
    expect(allowed.response).toEqual({ action: 'accept', content: {} });
    expect(allowed.asked[0].isQuestion).toBeUndefined();
  });
});
