import { expect, test } from '@jest/globals';
import { plan, SIZES } from './plan.ts';

test('a seed always gives the same plan, and another seed gives another', () => {
  expect(plan(1, SIZES.full)).toEqual(plan(1, SIZES.full));
  expect(plan(2, SIZES.full)).not.toEqual(plan(1, SIZES.full));
});

test.each([1, 2, 3])(
  'seed %i has 200 messages, 20 threads and 50 kills of all four kinds',
  (seed) => {
    const steps = plan(seed, SIZES.full);
    const messages = steps.filter((step) => step.kind === 'say');
    const kills = steps.filter((step) => step.kind === 'kill');
    expect(messages.length).toBeGreaterThanOrEqual(200);
    expect(new Set(messages.map(({ platform, thread }) => `${platform} ${thread}`)).size).toBe(20);
    expect(kills.length).toBeGreaterThanOrEqual(50);
    expect(new Set(kills.map(({ victim }) => victim)).size).toBe(4);
  },
);
