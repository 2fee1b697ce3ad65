// Makes dist/, which is what a package ships: Node strips no types under node_modules.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { installPackages, ROOT } from './packages.ts';

installPackages('all');
rmSync(join(ROOT, 'dist'), { recursive: true, force: true });
execFileSync(join(ROOT, 'node_modules/.bin/tsc'), ['--noEmit', 'false', '--noCheck'], {
  cwd: ROOT,
  stdio: ['ignore', process.stderr, process.stderr],
});

const { SHIPPED_BUNDLE, writeBundle } = await import('../src/temporal/bundle.ts');
await writeBundle(SHIPPED_BUNDLE);

const { SHIPPED_ASSETS, writeAssets } = await import('../src/console/assets.ts');
await writeAssets(SHIPPED_ASSETS);
