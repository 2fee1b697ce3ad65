import { extname, join } from 'node:path';
import { SetupError } from '../config/setup-error.ts';
import { shellWord } from '../config/shell-word.ts';

/** `.ts` in a checkout, and `.js` once installed. */
export const EXTENSION = extname(import.meta.filename);
export const ENTRY_POINT = join(import.meta.dirname, `../cli${EXTENSION}`);

/** What this user types to run one of our commands, with the `--config` that they gave. */
export function commandLine(name: string, config?: string): string {
  const isCheckout = EXTENSION === '.ts';
  const line = isCheckout ? `npm run ${name}` : `longthread ${name}`;
  return config ? `${line}${isCheckout ? ' --' : ''} --config ${shellWord(config)}` : line;
}

/** Another of our commands takes this process's place. */
export function become(...args: string[]): never {
  if (!process.execve) throw new SetupError(`Now run: ${commandLine(args.join(' '))}`);
  return process.execve(process.execPath, [process.execPath, ENTRY_POINT, ...args], process.env);
}

export function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY;
}
