import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadSettings } from '../../src/config/load.ts';

/** What the program makes of a container's config.toml and environment. */
export async function settingsOf(toml: string, env: Record<string, string>) {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'deploy-settings-'));
  await writeFile(join(folder.path, 'config.toml'), toml);
  return (await loadSettings({ env, cwd: folder.path, home: '/home/agent' })).settings;
}
