import { existsSync } from 'node:fs';
import { mkdir, mkdtempDisposable, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { findProgram } from '../config/find-program.ts';
import { SetupError } from '../config/setup-error.ts';
import { downloadRelease } from './cli-download.ts';

/** Move these only with a test that opens a database of the old version. */
const VERSION = '1.7.0';
export const PINNED_SERVER = '1.31.0';
const RELEASES = 'https://github.com/temporalio/cli/releases/download';

type Progress = (line: string) => void;

/** The path of the `temporal` program, which is fetched on first use. */
export async function findTemporalCli(
  env: NodeJS.ProcessEnv,
  progress: Progress,
  releases = RELEASES,
): Promise<string> {
  if (env.TEMPORAL_CLI) {
    const named = findProgram(env.TEMPORAL_CLI, env);
    if (named) return named;
    throw new SetupError(
      `TEMPORAL_CLI is ${env.TEMPORAL_CLI}, which is not a program. Correct it, or unset it.`,
    );
  }

  const pinned = join(cacheFolder(env), 'longthread', `temporal-${VERSION}`);
  if (existsSync(pinned)) return pinned;

  const failures: string[] = [];
  for (const [source, fetchInto] of sources(env, progress, releases)) {
    progress(`Fetching the Temporal CLI ${VERSION} from ${source}. This happens once.`);
    try {
      await mkdir(dirname(pinned), { recursive: true });
      await using scratch = await mkdtempDisposable(`${pinned}-partial-`);
      await rename(await fetchInto(scratch.path), pinned);
      progress(`The Temporal CLI is in ${pinned}.`);
      return pinned;
    } catch (error) {
      failures.push(`${source}: ${(error as Error).message}`);
      progress(`That failed: ${(error as Error).message}`);
    }
  }

  const installed = findProgram('temporal', env);
  if (installed) {
    progress(`Using ${installed} instead.`);
    return installed;
  }
  throw new SetupError(
    `Could not get the Temporal CLI (${failures.join('; ')}). Install it from ` +
      'https://docs.temporal.io/cli and put it on PATH or in TEMPORAL_CLI, or set [temporal] address.',
  );
}

/** Where the program can come from, best first. Each fills a folder and returns the program's path. */
function sources(
  env: NodeJS.ProcessEnv,
  progress: Progress,
  releases: string,
): Map<string, (folder: string) => Promise<string>> {
  const found = new Map<string, (folder: string) => Promise<string>>();
  const micromamba = findProgram('micromamba', env);
  if (micromamba) {
    found.set('conda-forge', async (folder) => {
      const prefix = join(folder, 'env');
      const packages = ['--override-channels', '-c', 'conda-forge', `temporalio-cli==${VERSION}`];
      await execa(micromamba, ['create', '--yes', '--quiet', '--prefix', prefix, ...packages], {
        env,
        extendEnv: false,
      });
      // A static Go program, which needs nothing else from its prefix.
      return join(prefix, 'bin', 'temporal');
    });
  }
  found.set(new URL(releases).host, (folder) =>
    downloadRelease({ releases, version: VERSION, folder, progress }),
  );
  return found;
}

export function cacheFolder(env: NodeJS.ProcessEnv): string {
  const usual = process.platform === 'darwin' ? 'Library/Caches' : '.cache';
  return env.XDG_CACHE_HOME || join(env.HOME || homedir(), usual);
}
