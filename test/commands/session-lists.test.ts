import { expect, test } from '@jest/globals';
import { lookUp } from '../../src/turns/list-page.ts';

const ASKED = { agent: 'main', list: 'model' } as const;
const models = (count: number) =>
  Array.from({ length: count }, (_, n) => ({
    value: `${n}/${'v'.repeat(200)}`,
    name: `Model ${n}`,
  }));

function page(options: ReturnType<typeof models>, asked = {}) {
  const finding = lookUp({ current: undefined, options }, { ...ASKED, ...asked });
  if (finding.kind !== 'page') throw new Error(JSON.stringify(finding));
  return finding;
}

test('a pick from an old menu is what its label showed, or is refused', () => {
  const options = models(3);
  const pick = page(options).entries[0].key;
  const picked = (now: typeof options, agent = 'main') =>
    lookUp({ current: undefined, options: now }, { ...ASKED, agent, pick });

  expect(picked(options.toReversed())).toMatchObject({ kind: 'picked', ...options[0] });
  expect(picked(options.slice(1)).kind).toBe('nothing');
  expect(picked([{ ...options[0], name: 'A newer model' }]).kind).toBe('nothing');
  expect(picked(options, 'other').kind).toBe('nothing');
});

test('a page stays small, however many and however wordy the models are', () => {
  const wordy = 'w'.repeat(1000);
  const options = models(5000).map(({ value }) => ({ value, name: wordy, description: wordy }));
  const last = page([...options, ...options], { page: 999 });
  expect(last).toMatchObject({ page: 199, pages: 200 });
  expect(JSON.stringify(last).length).toBeLessThan(8000);
});
