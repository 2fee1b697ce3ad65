import { plain } from '../../../chat/post.ts';
import type { ProjectBrief } from '../../../contracts/project-brief.ts';
import type { ThreadState, Turn } from '../../../contracts/thread-state.ts';
import type { Choices, Workplace } from '../../../contracts/turn.ts';
import { agentOf } from './settings.ts';

/** The project's present settings, in the place where the thread began to work. */
export function projectOf({ workplace, rules }: ThreadState): ProjectBrief | undefined {
  if (!workplace) return rules.project;
  const began = workplace.project;
  if (!began) return undefined;
  if (rules.project?.name !== began.name) {
    // Once a project is closed, no admin can take its trust back, so that ends with it.
    return began.permissions === 'allow' ? { ...began, permissions: undefined } : began;
  }
  const { home, host, subfolder, worktrees } = began;
  return { ...rules.project, home, host, subfolder, worktrees };
}

export function workplaceOf(state: ThreadState): Workplace {
  return { project: projectOf(state), folder: state.workplace?.folder };
}

/** A thread's own picks go over its project's, which are meant for the project's agent alone. */
export function choicesOf(state: ThreadState): Choices {
  const { model, mode } = (agentOf(state) === state.rules.agent && projectOf(state)) || {};
  return { ...(model && { model }), ...(mode && { mode }), ...state.choices };
}

/** As a turn begins. A project's thread runs only where its files are. */
export function settle(state: ThreadState): void {
  state.workplace = workplaceOf(state);
  const { project } = state.workplace;
  if (!project) return;
  state.occupied = project;
  state.host = project.host;
  state.lostHost = undefined;
}

export function awaitHost(state: ThreadState, turn: Turn): void {
  if (turn.awaitsHost) return;
  turn.awaitsHost = true;
  const text = `This project’s files are on ${state.host}, which is not answering. I will go on when it is back.`;
  state.outbox.push({ kind: 'notice', key: `away:${turn.id}`, post: plain(text) });
}
