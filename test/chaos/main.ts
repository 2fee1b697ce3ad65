// `npm run chaos -- --seed N [--short] [--lose-host] [--keep]`
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { SIZES } from './plan.ts';
import { run } from './run.ts';

function wholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

const { seed, short, loseHost, keep } = new Command('npm run chaos --')
  .description('Talks to longthread while killing its processes, and checks that nothing was lost.')
  .option('--seed <n>', 'chooses the messages, faults and kills', wholeNumber, 1)
  .option('--short', 'a tenth of the messages and kills')
  .option('--lose-host', 'one worker stays dead, and the other takes its threads over')
  .option('--keep', 'keep the logs of a run that passes, too')
  .parse()
  .opts<{ seed: number; short?: true; loseHost?: true; keep?: true }>();

// An exit kills the run's services, and their agents end with their input.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const dir = mkdtempSync(join(tmpdir(), `longthread-chaos-${seed}-`));
console.log(`Seed ${seed}, with its logs and records in ${dir}`);
const size = { ...(short ? SIZES.short : SIZES.full), losesHost: loseHost };
const { lines, violations } = await run(seed, size, dir);
console.log([...lines, ...violations].join('\n'));
const passed = violations.length === 0;
console.log(passed ? 'Passed.' : `Failed with ${violations.length} violations. See ${dir}`);
if (passed && !keep) rmSync(dir, { recursive: true });
process.exit(passed ? 0 : 1);
