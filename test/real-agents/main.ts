// `npm run test:agents [-- -t NAME]` drives the real agents against a mock model, with no network.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isolate } from '../../bench/isolation.ts';
import { installPackages } from '../../scripts/packages.ts';

function install(): void {
  installPackages('all');
  // npm writes this file last, so an install that was cut short does not count.
  if (existsSync(join(import.meta.dirname, 'node_modules/.package-lock.json'))) return;
  console.error('Installing the agents (about 1 GB)…');
  execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: import.meta.dirname, stdio: 'inherit' });
}

const obstacle = isolate(install);
if (obstacle) {
  console.error(`The real agents are only run without a network, and ${obstacle}.`);
  process.exit(1);
}

process.execve?.(
  process.execPath,
  [
    process.execPath,
    '--experimental-vm-modules',
    '--disable-warning=ExperimentalWarning',
    'node_modules/jest/bin/jest.js',
    '--testMatch=<rootDir>/test/real-agents/*.real.ts',
    '--testTimeout=240000',
    '--runInBand',
    '--verbose',
    // The mock goes on with a slow answer after its agent has gone.
    '--forceExit',
    ...process.argv.slice(2),
  ],
  process.env,
);
