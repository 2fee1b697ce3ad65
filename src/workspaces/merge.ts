import type { Report } from '../contracts/workspaces.ts';
import { listOf, summarise } from './changes.ts';
import { outputOf, type Git } from './git.ts';
import { WorkspaceError } from './workspace-error.ts';
import type { Worktree } from './worktree.ts';

const NOTHING_TO_MERGE = 'This thread has nothing to merge.';

/** What the commits say. With the same words and time, a second try makes the same commits. */
export interface Occasion {
  title: string;
  at: number;
}

/**
 * Brings all of a thread's work into the branch that the project's own folder is on. The merge is
 * worked out in git's object store, so that no file or branch changes unless it is clean.
 */
export async function mergeHome(worktree: Worktree, occasion: Occasion): Promise<Report> {
  const { home } = worktree;
  // Without its folder, a thread's work is what its branch has.
  const own = worktree.isReady ? worktree.own : undefined;
  const target = await home.ask(['symbolic-ref', '--quiet', '--short', 'HEAD']);
  if (!target) {
    throw new WorkspaceError('The project’s folder is on no branch. Switch to one on the host.');
  }
  const refusal = (why: string, files: string): Report => ({
    headline: `Nothing was merged. ${why}`,
    files: listOf(files.split('\n')),
  });

  const unresolved = await own?.run(['diff-files', '--name-only', '--diff-filter=U']);
  if (unresolved) return refusal('Ask the agent to finish resolving these files:', unresolved);

  const work = await (own ? commitAll(own, occasion) : worktree.tip());
  if (!work) return { headline: NOTHING_TO_MERGE };
  const before = await home.commit('HEAD');
  const after = await join(home, before, work, occasion);
  if ('conflicts' in after) {
    return refusal(
      `These files conflict with ${target}. Ask the agent to commit, merge ${target} and resolve them, then /merge again.`,
      after.conflicts,
    );
  }

  const summary = await summarise(home, [before ?? (await home.emptyTree()), after.commit]);
  if (!before && !summary) return { headline: NOTHING_TO_MERGE };
  const inTheWay = await fastForward(home, after.commit);
  if (inTheWay) {
    return refusal(
      'The project’s own folder has uncommitted work in these files. Commit or move it there, then /merge again.',
      inTheWay,
    );
  }
  await own?.run(['reset', '--quiet', work, '--']);
  if (!summary) return { headline: NOTHING_TO_MERGE };
  return { ...summary, headline: `Merged into ${target}: ${summary.headline}` };
}

/** A commit with all that the checkout holds. No branch points to it yet. */
async function commitAll(own: Git, { title, at }: Occasion): Promise<string> {
  const tree = await own.snapshot();
  const head = await own.run(['rev-parse', 'HEAD']);
  // The agent may have resolved a merge and not committed it.
  const merging = await own.commit('MERGE_HEAD');
  if (!merging && tree === (await own.run(['rev-parse', 'HEAD^{tree}']))) return head;
  return own.makeCommit(tree, merging ? [head, merging] : [head], title, at);
}

async function join(
  git: Git,
  home: string | undefined,
  work: string,
  { title, at }: Occasion,
): Promise<{ commit: string } | { conflicts: string }> {
  if (!home || (await git.contains(work, home))) return { commit: work };
  if (await git.contains(home, work)) return { commit: home };
  // Since git 2.38: https://git-scm.com/docs/git-merge-tree#OUTPUT
  const flags = ['--write-tree', '--name-only', '--no-messages', '--allow-unrelated-histories'];
  const merged = await git.attempt(['merge-tree', ...flags, home, work]);
  if (merged.code === 1) return { conflicts: merged.output.replace(/.*\n/, '').trimEnd() };
  return { commit: await git.makeCommit(outputOf(merged), [home, work], `Merge “${title}”`, at) };
}

/** Returns the files with uncommitted work that kept git from it, if any. */
async function fastForward(home: Git, commit: string): Promise<string | undefined> {
  const careful = ['--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-squash'];
  const result = await home.attempt(['merge', '--quiet', ...careful, commit]);
  const files = result.errorOutput.match(/(?<=^\t).+/gm);
  if (result.code !== 0 && files) return files.join('\n');
  outputOf(result);
  return undefined;
}
