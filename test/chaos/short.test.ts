import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';

test('nothing is lost or doubled while gateway, worker, agent and Temporal are killed', async () => {
  const main = join(import.meta.dirname, 'main.ts');
  const options = { all: true, reject: false, timeout: 290_000 } as const;
  const { all, exitCode } = await execa(
    process.execPath,
    [main, '--seed', '1', '--short'],
    options,
  );
  expect(all).toMatch(/Waits: \d.*Kills: 5 .*replayed: [1-9].*Passed\.$/s);
  expect(exitCode).toBe(0);
}, 300_000);
