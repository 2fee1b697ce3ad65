import { z } from 'zod';

export const CHANGE_SIGNAL = 'change';

/** A catch-up goes back minutes, in which nobody makes this many changes. */
const REMEMBERED_CHANGES = 200;

/**
 * A workflow that only keeps a state, and changes it by a pure rule. Whoever reads its history can
 * apply the same rule, and so knows the state while no worker runs.
 */
export interface Ledger<State, Change> {
  workflowType: string;
  State: z.ZodType<State>;
  Change: z.ZodType<Change>;
  empty: State;
  apply(state: State, change: Change): State;
}

/** A ledger's argument, and its memo. */
export interface Balance<State> {
  state: State;
  /** The events behind the latest changes, so that each takes effect once. */
  seen: string[];
}

export function parseBalance<State, Change>(
  { State }: Ledger<State, Change>,
  payload: unknown,
): Balance<State> {
  const { state, seen } = z.object({ state: z.unknown(), seen: z.string().array() }).parse(payload);
  return { state: State.parse(state), seen };
}

/** The balance after a signal. One that is a repeat, or was not signed by us, changes nothing. */
export function enter<State, Change>(
  ledger: Ledger<State, Change>,
  balance: Balance<State>,
  payload: unknown,
): Balance<State> {
  const entry = z.object({ eventId: z.string(), change: z.unknown() }).safeParse(payload).data;
  const change = ledger.Change.safeParse(entry?.change).data;
  if (!entry || !change || balance.seen.includes(entry.eventId)) return balance;
  return {
    state: ledger.apply(balance.state, change),
    seen: [...balance.seen, entry.eventId].slice(-REMEMBERED_CHANGES),
  };
}
