// `node scripts/run.ts TASK [ARGUMENTS]` gets what the task needs, even on a fresh clone, and runs it.
import { SetupError } from '../src/config/setup-error.ts';
import { installPackages } from './packages.ts';

const TASKS: Record<string, string[]> = {
  start: ['src/cli.ts', 'start'],
  setup: ['src/cli.ts', 'setup'],
  doctor: ['src/cli.ts', 'doctor'],
  service: ['src/cli.ts', 'service'],
  demo: ['src/cli.ts', 'demo'],
  test: [
    '--experimental-vm-modules',
    '--disable-warning=ExperimentalWarning',
    'node_modules/jest/bin/jest.js',
  ],
  bench: ['bench/main.ts'],
  chaos: ['test/chaos/main.ts'],
};

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

const [task = '', ...args] = process.argv.slice(2);
const command = TASKS[task] ?? fail(`Name a task: ${Object.keys(TASKS).join(', ')}.`);
if (Number.parseInt(process.versions.node) < 26) {
  fail(`longthread needs Node.js 26 or later, and this is ${process.version}.`);
}

const isProduct = command[0] === 'src/cli.ts';
installPackages(isProduct ? 'runtime' : 'all');

// The product gets Temporal itself, and only if its settings name no server.
if (!isProduct) {
  const { findTemporalCli } = await import('../src/temporal/cli.ts');
  process.env.TEMPORAL_CLI = await findTemporalCli(process.env, console.error).catch((error) => {
    if (error instanceof SetupError) fail(error.message);
    throw error;
  });
}

// The task takes this process's place, so signals and the exit status need no passing on.
if (!process.execve) fail('longthread runs on Linux and macOS. On Windows, use WSL.');
process.execve(process.execPath, [process.execPath, ...command, ...args], process.env);
