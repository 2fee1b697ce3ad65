import { WORKSPACE_LIMITS, type Report } from '../contracts/workspaces.ts';
import { outputOf, type Git } from './git.ts';

const { namedFiles, patchBytes } = WORKSPACE_LIMITS;
const LINE_CHARACTERS = 80;

/** Plumbing, which no setting can recolour or hand to another program. */
const COMPARE = ['diff-tree', '-r', '--find-renames'];

export interface Changes extends Report {
  patch?: string;
}

/**
 * All that a checkout has, committed or not, since it parted from the commit `home`.
 * Given a `tip`, that commit stands in for the checkout.
 */
export async function changesIn(
  git: Git,
  home: string | undefined,
  tip?: string,
): Promise<Changes | undefined> {
  const fork = home && (await git.ask(['merge-base', home, tip ?? 'HEAD']));
  const range = [fork ?? (await git.emptyTree()), tip ?? (await git.snapshot())];
  const summary = await summarise(git, range);
  if (!summary) return undefined;

  const patch = await git.attempt([...COMPARE, '--patch', ...range], { maxOutput: patchBytes });
  if (patch.isCut || Buffer.byteLength(patch.output) > patchBytes) {
    const tooLarge = `The patch is over ${patchBytes / 1e6} MB, so read it on the host.`;
    return { ...summary, headline: `${summary.headline} ${tooLarge}` };
  }
  outputOf(patch);
  return { ...summary, patch: patch.output };
}

/** Undefined if the two trees are the same. */
export async function summarise(git: Git, range: string[]): Promise<Report | undefined> {
  const lines = (await git.run([...COMPARE, '--numstat', '--shortstat', ...range])).split('\n');
  const totals = lines.pop()?.trim();
  if (!totals) return undefined;
  const files = lines.map((line) => {
    const [added, removed, name] = line.split('\t');
    return `${name} ${added === '-' ? '(binary)' : `+${added} -${removed}`}`;
  });
  return { headline: `${totals}.`, files: listOf(files) };
}

/** Short enough for one message on any platform. */
export function listOf(files: string[]): string {
  const shown = files
    .slice(0, namedFiles)
    .map((line) => (line.length > LINE_CHARACTERS ? `…${line.slice(-LINE_CHARACTERS)}` : line));
  if (files.length > namedFiles) shown.push(`and ${files.length - namedFiles} more`);
  return shown.join('\n').toWellFormed();
}
