import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { AgentSettings } from '../config/agent.ts';
import type { Mask } from '../config/mask.ts';
import { causeOf } from './errors.ts';
import { instructionsIn, plainText, type Instructions } from './login-output.ts';
import { LoginProcess, type LoginHost } from './login-process.ts';
import { keysTo, questionIn, type Question } from './login-question.ts';

/** Instructions are passed on once they have stood this long, as a link may come in pieces. */
const LOOK_EVERY_MS = 100;
const SHOWN_CHARS = 600;
/** A shell's statuses for a command that it cannot run or find. */
const CANNOT_START = [126, 127];
/** OpenCode says this of a wrong or expired code, and then ends as if all were well. */
const REFUSED = 'Failed to authorize';

/** How a login ended. `output` is the end of what the command printed, masked. */
export type LoginEnding = { output?: string } & (
  | { kind: 'success' | 'no-command' | 'cannot-start' | 'no-link' | 'silent' }
  | { kind: 'refused' | 'timeout' | 'cancelled' }
  | { kind: 'failed'; status: number }
);

/** What the command waits for: a visit to a link, an answer, or both. */
export interface Step {
  /** How many entries came before it. */
  number: number;
  instructions: Instructions | undefined;
  question: Question | undefined;
}

/** What a person has pasted, or picked from a menu. */
type Entry = { kind: 'code'; code: string } | { kind: 'pick'; value: string };

export interface LoginOptions extends LoginHost {
  mask: Mask;
  totalMs: number;
  linkMs: number;
  signal: AbortSignal;
  /** Called when a link or a question appears, and again when more is known. */
  show(step: Step): void;
  /** Takes the person's next entry, if one is waiting. */
  nextEntry(): Entry | undefined;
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
  let enteredAt = began;
  let entries = 0;
  let seen: Step | undefined;
  let told: Step | undefined;
  let pasted = false;
  // A terminal echoes what is pasted, whole or in part, so no link is read or output shown after it.
  const output = (): string | undefined => (pasted ? undefined : lastWords(command.tail, mask));

  for (;;) {
    await sleep(LOOK_EVERY_MS);
    const { status, head } = command;
    const instructions: Instructions | undefined = pasted
      ? seen?.instructions
      : instructionsIn(head);
    if (status === 0) {
      if (command.tail.includes(REFUSED)) return { kind: 'refused', output: output() };
      return instructions || pasted ? { kind: 'success' } : { kind: 'no-link', output: output() };
    }
    if (status !== undefined) {
      const cannotStart = !instructions && CANNOT_START.includes(status);
      return { kind: cannotStart ? 'cannot-start' : 'failed', status, output: output() };
    }
    if (signal.aborted) return { kind: 'cancelled' };
    const now = performance.now();
    if (now - began > totalMs) return { kind: 'timeout' };

    const question = questionIn(head);
    const step: Step = { instructions, question, number: entries };
    if (!instructions && !question) {
      if (now - enteredAt > linkMs) return { kind: 'silent', output: output() };
    } else if ((question || !pasted) && isDeepStrictEqual(step, seen)) {
      if (!isDeepStrictEqual(step, told)) options.show((told = step));
    }
    seen = step;

    const entry = options.nextEntry();
    const keys = entry && keysFor(entry, step);
    if (keys === undefined) continue;
    pasted ||= entry?.kind === 'code';
    await command.enter(keys);
    enteredAt = performance.now();
    entries++;
  }
}

/** Nothing, for an answer to another step, such as the second click of two. */
function keysFor(entry: Entry, { question, number }: Step): string | undefined {
  const choices = question?.choices ?? [];
  if (entry.kind === 'code') return choices.length === 0 ? entry.code : undefined;
  const choice = choices.findIndex((_, index) => pickValue(number, index) === entry.value);
  return choice < 0 ? undefined : keysTo(choice);
}

export function pickValue(step: number, choice: number): string {
  return `${step}.${choice}`;
}

/** Frames and padding are as wide as the terminal, and would crowd the words out. */
function lastWords(output: string, mask: Mask): string {
  const text = mask.text(plainText(output));
  return text
    .replaceAll(/(\W)\1{3,}/g, '$1$1$1')
    .trim()
    .slice(-SHOWN_CHARS);
}
