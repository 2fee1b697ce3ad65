import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { tokensIn } from '../../src/agents/tokens.ts';
import { agentSchema } from '../../src/config/agent.ts';
import { PRESETS } from '../../src/config/presets.ts';
import { enter } from '../../src/contracts/ledger.ts';
import { costInWords, NO_SPEND, sum, USAGE } from '../../src/contracts/usage.ts';
import { nameFrom } from '../../src/turns/naming.ts';
import { Tally, type Count } from '../../src/turns/tally.ts';
import { prompt } from '../workflows/signals.ts';

interface Script {
  agent?: object;
  origin?: 'new' | 'live' | 'reloaded';
  /** The running cost that this process has named before the turn, and names during it. */
  before?: number;
  totals?: number[];
  currency?: string;
  tokens?: [input: number, output: number, cached?: number];
  model?: string;
}

function turn(count: Count, script: Script): Count {
  const { agent, origin = 'live', before, totals = [], currency = 'USD', tokens, model } = script;
  let saved = count;
  const tally = new Tally(agent as never, count, (latest) => (saved = latest));
  const session = (amount?: number) => ({
    id: 'S1',
    usage: amount === undefined ? undefined : { cost: { amount, currency } },
    tokens: tokens && { input: tokens[0], output: tokens[1], cached: tokens[2] ?? 0 },
    selectors: [{ kind: 'model' as const, current: model, options: [] }],
  });
  tally.begin(session(before), origin);
  for (const total of totals) tally.read(session(total));
  tally.finish(session(totals.at(-1)));
  return saved;
}
const first = (script: Script) => turn({}, { origin: 'new', ...script });
const next = ({ gauge }: Count, script: Script) => turn({ gauge }, script);

test('a turn costs the rise of the running total, and zeros say nothing', () => {
  const one = first({ totals: [0.1, 0.25] });
  expect(one.spend).toEqual({ turns: 1, cost: 0.25, estimated: false, unpriced: 0 });
  expect(next(one, { before: 0.25, totals: [0, 0.3, 0] }).spend?.cost).toBe(0.05);
});

test('a total that starts again is counted from zero, for Claude Code even if it is higher', () => {
  const one = first({ totals: [1] });
  const restarted = { origin: 'reloaded' as const, totals: [1.5] };
  expect(next(one, restarted).spend?.cost).toBe(0.5);
  expect(next(one, { ...restarted, agent: { preset: PRESETS.claude } }).spend?.cost).toBe(1.5);
  expect(next(one, { ...restarted, totals: [0.2] }).spend?.cost).toBe(0.2);
});

test('however often the host dies in a turn, its cost is counted once', async () => {
  const cents = fc.array(fc.array(fc.integer({ min: 1, max: 500 }), { minLength: 1 }), {
    minLength: 1,
  });
  await fc.assert(
    fc.property(cents, (lives) => {
      let total = 0;
      let count = first({});
      for (const steps of lives) {
        const totals = [total, ...steps.map((step) => (total += step))].map((n) => n / 100);
        count = turn(count, { origin: 'reloaded', totals });
      }
      expect(count.spend).toMatchObject({ turns: 1, cost: total / 100 });
    }),
    { seed: 7 },
  );
});

test('the past of a resumed session is not charged to the thread', () => {
  expect(turn({}, { origin: 'reloaded', totals: [40] }).spend).toMatchObject({ unpriced: 1 });
  expect(turn({}, { origin: 'reloaded', totals: [40, 41] }).spend?.cost).toBe(1);
});

test('prices give an estimate, by model, only where the agent names no cost', () => {
  const models = { small: { input: 1, output: 2 } };
  const agent = { prices: { input: 3, output: 15, cached_input: 0.3, models } };
  const tokens: Script['tokens'] = [1e6, 1e5, 1e6];
  expect(first({ agent, tokens }).spend).toMatchObject({
    cost: 4.8,
    estimated: true,
    tokens: 2.1e6,
  });
  expect(first({ agent, tokens, model: 'small' }).spend?.cost).toBe(2.2);
  expect(first({ agent, tokens, totals: [1] }).spend).toMatchObject({ cost: 1, estimated: false });
});

test('Copilot’s tokens, which are the session’s, are counted once', () => {
  const agent = { preset: PRESETS.copilot };
  const one = first({ agent, tokens: [100, 10] });
  expect(next(one, { agent, tokens: [250, 30] }).spend?.tokens).toBe(170);
});

test('cached tokens are counted once, whether or not the input includes them', () => {
  const usage = { totalTokens: 130, outputTokens: 10, cachedReadTokens: 100 };
  for (const inputTokens of [20, 120]) {
    expect(tokensIn({ usage: { ...usage, inputTokens } })).toEqual({
      input: 20,
      cached: 100,
      output: 10,
    });
  }
  for (const result of [null, {}, { usage: { totalTokens: 0 } }, { usage: { totalTokens: '9' } }]) {
    expect(tokensIn(result)).toBeUndefined();
  }
});

test('what is unknown or tiny is never shown as zero', () => {
  const unknown = first({ tokens: [5, 5], totals: [3], currency: 'EUR' }).spend!;
  const tiny = first({ totals: [0.0004] }).spend!;
  expect(costInWords(sum(unknown, unknown))).toBe('cost unknown');
  expect(costInWords(sum(unknown, tiny))).toBe('0.0004 USD, and 1 turn of unknown cost');
  expect(costInWords({ ...tiny, cost: 2, estimated: true })).toBe('2.00 USD (estimate)');
});

test('a day has one row for each project, user and agent, and takes each turn once', () => {
  const row = { ...NO_SPEND, turns: 1, cost: 0.1, day: '2027-01-05', platform: 'p', agent: 'a' };
  const entries = ['t1 U1', 't2 U1', 't1 U1', 't3 U2'].map((words) => {
    const [eventId, id] = words.split(' ');
    return { eventId, change: { ...row, user: { id, name: id } } };
  });
  const { state } = entries.reduce((balance, entry) => enter(USAGE, balance, entry), {
    state: USAGE.empty,
    seen: [] as string[],
  });
  expect(state).toMatchObject([
    { turns: 2, cost: 0.2 },
    { turns: 1, cost: 0.1 },
  ]);
});

test('half a price, or a negative one, is refused with the fix', () => {
  const mistake = (prices: object) => agentSchema.safeParse({ prices }).error?.issues[0]?.message;
  expect(mistake({ input: 3 })).toContain('needs both input and output');
  expect(mistake({ input: -1, output: 2 })).toContain('dollars for a million tokens');
  expect(mistake({ models: { m: { input: 1, output: 2 } } })).toBeUndefined();
});

test('a thread’s name is the agent’s own title, else the start of its answer', () => {
  const prompts = [prompt('fix the cart please').prompt];
  const name = (title?: string, answer = '## The **cart**\n\nMore.') =>
    nameFrom(title, answer, prompts);
  expect(name('Cart totals')).toBe('Cart totals');
  for (const title of [undefined, 'fix the cart', '<sender_context>\n{', 'New session - 2027']) {
    expect(name(title)).toBe('The cart');
  }
  expect(name(undefined, 'word '.repeat(99))).toHaveLength(60);
  expect(name(undefined, '')).toBeUndefined();
});
