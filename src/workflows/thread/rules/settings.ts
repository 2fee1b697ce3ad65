import type { SignalOf } from '../../../contracts/signals.ts';
import type { ThreadState } from '../../../contracts/thread-state.ts';

type Settings = Record<string, string | number | boolean | null>;

const OTHER_AGENT = 'This thread has gone to another agent since, so nothing was changed.';

/** The agent of the next turn. */
export function agentOf({ agent, rules }: ThreadState): string {
  return agent ?? rules.agent;
}

/** The session that the next turn will continue. */
export function sessionOf(state: ThreadState): ThreadState['session'] {
  return state.session?.agent === agentOf(state) ? state.session : undefined;
}

export function mute(state: ThreadState, on: boolean): string {
  state.muted = on;
  return on
    ? 'Muted: here I now answer only messages that mention me. /unmute undoes it.'
    : 'Unmuted: this thread follows the usual rule for mentions again.';
}

/** A running turn stays with its agent. The session is given up only when the next one begins. */
export function use(state: ThreadState, agent: string): string {
  if (agent === agentOf(state)) return `${agent} already has this thread.`;
  state.agent = agent;
  state.choices = {};
  state.allowAll = false;
  return `${agent} takes over with the next turn, and gets a recap of this thread.`;
}

export function choose(state: ThreadState, signal: SignalOf<'choose'>): string {
  const { agent, list, value, name } = signal;
  if (agent !== agentOf(state)) return OTHER_AGENT;
  state.choices = { ...state.choices, [list]: value };
  const session = sessionOf(state);
  if (session) session.facts = { ...session.facts, [list]: name };
  return `The ${list} is now ${name}.`;
}

export function resume(state: ThreadState, { agent, value, name }: SignalOf<'resume'>): string {
  if (agent !== agentOf(state)) return OTHER_AGENT;
  if (state.turn) return 'A turn is running here. Let it end or /cancel it, then pick again.';
  if (value === state.session?.id) return 'This thread already has that session.';
  state.session = { agent, id: value };
  // The present process would keep its hold on the session that the thread gives up.
  state.restarting = true;
  state.needsRecap = false;
  state.allowAll = false;
  return `The next message here continues “${name}”.`;
}

/** What people can set in a thread, as the audit log names it. */
export function settingsOf(state: ThreadState): Settings {
  const { choices, session, muted, allowAll, raisedTo = null } = state;
  const { model = null, mode = null } = choices;
  return {
    agent: agentOf(state),
    model,
    mode,
    session: session?.id ?? null,
    muted,
    allowAll,
    raisedTo,
  };
}

export function changedSettings(before: Settings, after: Settings): Settings | undefined {
  const changed = Object.entries(after).filter(([name, value]) => value !== before[name]);
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}
