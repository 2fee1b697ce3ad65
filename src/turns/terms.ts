import type { Terms } from '../agents/assignment.ts';
import { AgentError } from '../agents/errors.ts';
import type { Settings } from '../config/settings.ts';
import { threadKey } from '../contracts/ids.ts';
import type { TurnOrder } from '../contracts/turn.ts';
import { isFolder } from '../workspaces/folders.ts';
import { WorkspaceError, type Workspaces } from '../workspaces/index.ts';

export interface TermsParts {
  workspaces: Workspaces;
  settings: Settings;
}

/** The terms on which a thread's agent works. It makes the thread's worktree, if that is missing. */
export async function termsFor(
  {
    thread,
    agent: name,
    project,
    folder,
  }: Pick<TurnOrder, 'thread' | 'agent' | 'project' | 'folder'>,
  { workspaces, settings }: TermsParts,
  opening: { signal: AbortSignal; note: (text: string) => void },
): Promise<Terms> {
  // After a move to another host, the folder may not be there.
  if (!project) return { cwd: folder && isFolder(folder) ? folder : undefined };
  const agent = settings.agents[name];
  if (!agent) throw new AgentError(`The agent "${name}" is not set up on this project’s host.`);
  try {
    const { cwd } = await workspaces.open({
      project,
      thread: threadKey(thread),
      agent,
      ...opening,
    });
    const { home, permissions, instructions } = project;
    const mcpServers = home.kind === 'named' ? settings.project_servers.get(home.name) : undefined;
    return { cwd, permissions, instructions, mcpServers };
  } catch (error) {
    throw error instanceof WorkspaceError ? new AgentError(error.message) : error;
  }
}
