import { stripVTControlCharacters } from 'node:util';
import * as clack from '@clack/prompts';
import type { Entry } from '../../gateways/directory.ts';

/** As a shell gives it for Ctrl-C. */
const INTERRUPTED = 130;
const CANCELLED = 'Stopped. No settings were changed.';

/** The answer to a prompt. Ctrl-C ends the program instead. */
export async function answer<T>(prompt: Promise<T | typeof clack.CANCEL_SYMBOL>): Promise<T> {
  const value = await prompt;
  if (!clack.isCancel(value)) return value;
  clack.cancel(CANCELLED);
  process.exit(INTERRUPTED);
}

export function confirm(message: string, initialValue: boolean): Promise<boolean> {
  return answer(clack.confirm({ message, initialValue }));
}

/** Lets the user tick some entries, and narrow a long list by typing. */
export function pickFrom(message: string, entries: Entry[], ticked: string[]): Promise<string[]> {
  // Of two entries with one id, the later has the better label.
  const labels = new Map(entries.map(({ id, label }) => [id, printable(label)]));
  const options = [...labels].map(([value, label]) => ({ value, label }));
  return answer(
    clack.autocompleteMultiselect({ message, options, initialValues: ticked, maxItems: 12 }),
  );
}

/** Shows a spinner, under which nothing that is typed or pasted is echoed. */
export async function working<T>(message: string, work: () => Promise<T>): Promise<T> {
  const spinner = clack.spinner({
    cancelMessage: CANCELLED,
    onCancel: () => process.exit(INTERRUPTED),
  });
  // On Ctrl-C the library exits by itself, with the status of success.
  const markInterrupted = (): void => void (process.exitCode = INTERRUPTED);
  process.once('exit', markInterrupted);
  spinner.start(message);
  try {
    return await work();
  } finally {
    spinner.clear();
    process.off('exit', markInterrupted);
  }
}

/** Other people's text, without what would steer a terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replaceAll(/(?!\n)\p{Cc}/gu, '');
}
