import { mkdir, mkdtempDisposable, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { workflowBundle } from '../../src/temporal/bundle.ts';

test('the bundle is built once, and again when a file that it imports changes', async () => {
  // Inside the checkout, where the SDK can be found, and in a folder that git ignores.
  const scratch = join(import.meta.dirname, '../../coverage');
  await mkdir(scratch, { recursive: true });
  await using folder = await mkdtempDisposable(join(scratch, 'bundle-'));
  const entry = join(folder.path, 'index.ts');
  await writeFile(entry, "export { word } from './word.ts';");
  await using stack = new AsyncDisposableStack();
  async function bundleWith(word) {
    await writeFile(join(folder.path, 'word.ts'), `export const word = async () => '${word}';`);
    const { codePath } = await workflowBundle(entry);
    stack.defer(() => rm(codePath, { force: true }));
    return { code: await readFile(codePath, 'utf8'), built: (await stat(codePath)).mtimeMs };
  }

  const first = await bundleWith('aardvark');
  expect((await bundleWith('aardvark')).built).toBe(first.built);
  expect((await bundleWith('zebra')).code.includes("'zebra'")).toBe(true);
}, 180_000);
