import { spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installIn } from '../packages.ts';
import manifest from './package.json' with { type: 'json' };

export const PROGRAM = join(import.meta.dirname, 'node_modules/openclaw/openclaw.mjs');
/** OpenClaw trusts only a channel that it has installed itself. It gets them from here, offline. */
export const PLUGIN_CACHE = join(import.meta.dirname, 'node_modules/.cache/npm');
const DONE = join(PLUGIN_CACHE, 'filled');

export const pluginFor = (platform: string): string =>
  `@openclaw/${platform}@${manifest.dependencies.openclaw}`;

export const hasOpenClaw = (): boolean => existsSync(DONE);

/** Downloads some 700 MB, and runs none of it. */
export function installOpenClaw(): void {
  if (hasOpenClaw() || !installIn(import.meta.dirname, 'OpenClaw')) return;
  const args = ['cache', 'add', '--cache', PLUGIN_CACHE, ...['discord', 'slack'].map(pluginFor)];
  const { status } = spawnSync('npm', args, { stdio: ['ignore', process.stderr, process.stderr] });
  if (status === 0) writeFileSync(DONE, '');
}
