import { mkdir, mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { loadSettings } from '../../src/config/load.ts';
import { SetupError } from '../../src/config/setup-error.ts';

/** The least that loads. Further [discord] keys can be appended. */
export const DISCORD = '[discord]\nbot_token = "discord-token-1"\nallowed_users = ["42"]\n';

/** Loads settings from a scratch folder, `root`, that holds `files`. Its `home` is `root/home`. */
export async function loadFiles(files, options = {}) {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'longthread-config-'));
  const root = folder.path;
  for (const [name, content] of Object.entries<string>(files)) {
    await mkdir(dirname(join(root, name)), { recursive: true });
    await writeFile(join(root, name), content);
  }
  const home = join(root, 'home');
  return { ...(await loadSettings({ env: {}, cwd: root, home, ...options })), root, home };
}

export function load(toml, env = {}) {
  return loadFiles({ 'config.toml': toml }, { env });
}

/** The mistakes that loading reports, one a line. */
export async function mistakesIn(toml, env = {}) {
  const error = await load(toml, env).then(
    () => new Error('The settings loaded.'),
    (refusal) => refusal,
  );
  if (!(error instanceof SetupError)) throw error;
  return error.message.split('\n  - ').slice(1);
}
