import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, glob, mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const ROOT = resolve(import.meta.dirname, '../..');
const UI = join(ROOT, 'src/console/ui');
/** The page's own files, and those of the server that it imports. */
const SOURCES = [
  'src/console/**/*.*',
  'src/gateways/web/wire.ts',
  'src/{chat,contracts,reply}/*.ts',
  'package-lock.json',
];

/** Where `npm run build` leaves the page. */
export const SHIPPED_ASSETS = join(ROOT, 'dist/console/public');

export const ASSET_TYPES: Record<string, string> = {
  'index.html': 'text/html; charset=utf-8',
  'main.js': 'text/javascript; charset=utf-8',
  'main.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
};

/** The folder that holds the page. A checkout builds it once for each change of its source. */
export async function findAssets(): Promise<string> {
  if (import.meta.filename.endsWith('.js')) return SHIPPED_ASSETS;
  const hash = createHash('sha256');
  for (const file of (await Array.fromAsync(glob(SOURCES, { cwd: ROOT }))).sort()) {
    hash.update(await readFile(join(ROOT, file)));
  }
  const folder = join(ROOT, 'node_modules/.cache/longthread', `console-${hash.digest('hex')}`);
  if (!existsSync(folder)) await writeAssets(folder);
  return folder;
}

export async function writeAssets(folder: string): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  const partial = `${await mkdtemp(`${folder}.`)}/public`;
  try {
    await cp(join(UI, 'public'), partial, { recursive: true });
    // As a program, because esbuild's API would hand our tokens to a child that stays around.
    await execa(
      fileURLToPath(import.meta.resolve('esbuild/bin/esbuild')),
      // For a worker, the Markdown parser decodes entities by table, and not through innerHTML.
      [
        'main.tsx',
        '--bundle',
        '--minify',
        '--format=esm',
        '--conditions=worker',
        `--outdir=${partial}`,
      ],
      { cwd: UI, extendEnv: false, env: { PATH: dirname(process.execPath) } },
    );
    await rename(partial, folder);
  } catch (error) {
    // Another process may have built the same files first.
    if (!existsSync(folder)) throw error;
  } finally {
    await rm(dirname(partial), { recursive: true });
  }
}
