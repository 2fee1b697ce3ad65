import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { AgentSettings } from '../config/agent.ts';
import type { Mask } from '../config/mask.ts';
import { causeOf } from './errors.ts';
import { instructionsIn, plainText, type Instructions } from './login-output.ts';
import { LoginProcess, type LoginHost } from './login-process.ts';

/** Instructions are passed on once they have stood this long, as a link may come in pieces. */
const LOOK_EVERY_MS = 100;
const SHOWN_CHARS = 600;
/** A shell's statuses for a command that it cannot run or find. */
const CANNOT_START = [126, 127];

/** How a login ended. `output` is the end of what the command printed, masked. */
export type LoginEnding = { output?: string } & (
  | { kind: 'success' | 'no-command' | 'cannot-start' | 'no-link' | 'silent' }
  | { kind: 'timeout' | 'cancelled' }
  | { kind: 'failed'; status: number }
);

export interface LoginOptions extends LoginHost {
  mask: Mask;
  totalMs: number;
  linkMs: number;
  signal: AbortSignal;
  /** Called when the link appears, and again when more is known. */
  instruct(instructions: Instructions): void;
  /** Takes a code that the person has pasted, if one is waiting. */
  nextCode(): string | undefined;
}

/** Runs an agent's login command. Nothing that it started is left when this returns. */
export async function logIn(
  agent: AgentSettings | undefined,
  options: LoginOptions,
): Promise<LoginEnding> {
  if (!agent?.auth_command) return { kind: 'no-command' };
  let started: LoginProcess;
  try {
    started = await LoginProcess.start(agent, agent.auth_command, options);
  } catch (error) {
    return { kind: 'cannot-start', output: options.mask.text(causeOf(error)) };
  }
  await using command = started;
  return await watch(command, options);
}

async function watch(command: LoginProcess, options: LoginOptions): Promise<LoginEnding> {
  const { totalMs, linkMs, signal, mask } = options;
  const began = performance.now();
  let seen: Instructions | undefined;
  let told: Instructions | undefined;
  let pasted = false;
  // A terminal echoes a pasted code, whole or in part, so nothing is read or shown after one.
  const output = (): string | undefined => (pasted ? undefined : lastWords(command.tail, mask));

  for (;;) {
    await sleep(LOOK_EVERY_MS);
    const { status } = command;
    const latest: Instructions | undefined = pasted ? seen : instructionsIn(command.head);
    if (status === 0) return latest ? { kind: 'success' } : { kind: 'no-link', output: output() };
    if (status !== undefined) {
      const cannotStart = !latest && CANNOT_START.includes(status);
      return { kind: cannotStart ? 'cannot-start' : 'failed', status, output: output() };
    }
    if (signal.aborted) return { kind: 'cancelled' };
    const elapsed = performance.now() - began;
    if (elapsed > totalMs) return { kind: 'timeout' };
    if (!latest && elapsed > linkMs) return { kind: 'silent', output: output() };

    if (latest && isDeepStrictEqual(latest, seen) && !isDeepStrictEqual(latest, told)) {
      options.instruct((told = latest));
    }
    seen = latest;
    const code = options.nextCode();
    if (code !== undefined) {
      pasted = true;
      await command.enter(code);
    }
  }
}

/** Frames and padding are as wide as the terminal, and would crowd the words out. */
function lastWords(output: string, mask: Mask): string {
  const text = mask.text(plainText(output));
  return text
    .replaceAll(/(\W)\1{3,}/g, '$1$1$1')
    .trim()
    .slice(-SHOWN_CHARS);
}
