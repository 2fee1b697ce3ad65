import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger, type WorkflowBundleOption } from '@temporalio/worker';

const ROOT = resolve(import.meta.dirname, '../..');
const WORKFLOWS = join(ROOT, 'src/workflows/index.ts');
const INTERCEPTORS = ['signed-input.ts', 'query-guard.ts'].map((name) =>
  join(ROOT, 'src/temporal', name),
);
const SHORT_STACKS = join(ROOT, 'src/temporal/short-stacks.ts');

/** Where `npm run build` leaves the bundle. */
export const SHIPPED_BUNDLE = join(ROOT, 'dist/workflow-bundle.js');

/** The workflows' code for a worker. Bundling takes seconds, so a checkout does it once per change. */
export async function workflowBundle(entry = WORKFLOWS): Promise<WorkflowBundleOption> {
  if (import.meta.filename.endsWith('.js')) return { codePath: SHIPPED_BUNDLE };

  const codePath = join(ROOT, 'node_modules/.cache/longthread', `${await hashSources(entry)}.js`);
  if (!existsSync(codePath)) await writeBundle(codePath, entry);
  return { codePath };
}

export async function writeBundle(file: string, entry = WORKFLOWS): Promise<void> {
  const { code } = await bundleWorkflowCode({
    workflowsPath: entry,
    workflowInterceptorModules: INTERCEPTORS,
    // Loaded once for the worker, instead of once for every thread.
    preloadModules: ['zod', SHORT_STACKS],
    // Stack traces need the map, but not the copy of every source file that it would hold.
    webpackConfigHook: (config) => ({ ...config, devtool: 'inline-nosources-source-map' }),
    logger: new DefaultLogger('WARN'),
  });
  const partial = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(partial, code);
  await rename(partial, file);
}

/** Covers every file of ours that the entry can reach, and through the lockfile every package. */
async function hashSources(entry: string): Promise<string> {
  const hash = createHash('sha256');
  const files = new Set([entry, SHORT_STACKS, ...INTERCEPTORS]);
  for (const file of files) {
    const source = await readFile(file, 'utf8');
    hash.update(source);
    for (const [path] of source.matchAll(/(?<=(?:from|import) ')\.[^']+/g)) {
      files.add(resolve(dirname(file), path));
    }
  }
  for (const file of [import.meta.filename, join(ROOT, 'package-lock.json')]) {
    hash.update(await readFile(file));
  }
  return hash.digest('hex');
}
