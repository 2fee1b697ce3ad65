import { copyFile, mkdtempDisposable, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { ROOT, type Manifest } from './chart.ts';

/** What Compose makes of docker-compose.yml, with .env.example and these lines as the .env. */
export async function composeConfig(lines: string[]): Promise<Manifest> {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'compose-'));
  const cwd = folder.path;
  await copyFile(join(ROOT, 'docker-compose.yml'), join(cwd, 'docker-compose.yml'));
  const example = await readFile(join(ROOT, '.env.example'), 'utf8');
  await writeFile(join(cwd, '.env'), example + lines.join('\n'));
  const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd }, extendEnv: false };
  const { stdout } = await execa('docker-compose', ['config', '--format', 'json'], options);
  // Its output is a Compose file again, so it still has the escapes that a container never sees.
  return JSON.parse(stdout.replaceAll('$$', '$'));
}
