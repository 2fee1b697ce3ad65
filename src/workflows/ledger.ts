import {
  condition,
  continueAsNew,
  defineSignal,
  setHandler,
  upsertMemo,
} from '@temporalio/workflow';
import { CHANGE_SIGNAL, enter, parseBalance, type Ledger } from '../contracts/ledger.ts';

/** Keeps a history short enough to be read in one call. */
const SIGNALS_PER_RUN = 50;

/** Applies each change, and keeps the result in the memo. It never ends. */
export async function keep<State, Change>(
  ledger: Ledger<State, Change>,
  saved: unknown,
): Promise<void> {
  let balance = parseBalance(ledger, saved);
  let signals = 0;
  setHandler(defineSignal<[unknown]>(CHANGE_SIGNAL), (payload) => {
    signals++;
    balance = enter(ledger, balance, payload);
    upsertMemo({ balance });
  });
  await condition(() => signals >= SIGNALS_PER_RUN);
  await continueAsNew(balance);
}
