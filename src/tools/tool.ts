import type { z } from 'zod';
import type { Mask } from '../config/mask.ts';
import type { Desk } from '../turns/desk.ts';

/** Something that an agent can call while it works on a turn. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  /** All that a model knows of when and how to use it. */
  description: string;
  input: Input;
  /** Throws a `Refusal` for what the agent can put right. */
  run(input: z.infer<Input>, desk: Desk): Done | Promise<Done>;
}

interface Done {
  /** For the agent. */
  text: string;
  /** For the audit log, which holds nothing that was said. */
  facts?: Record<string, string | number>;
}

/** Its message is for the agent, and says what to do instead. */
export class Refusal extends Error {}

/** One of the agent's arguments, made fit to show in the thread. */
export function shown(name: string, text: string, most: number, mask: Mask): string {
  const trimmed = text.trim();
  if (!trimmed) throw new Refusal(`The ${name} is empty. Write a few words.`);
  if (trimmed.length > most) {
    throw new Refusal(`The ${name} has ${trimmed.length} characters. Shorten it to ${most}.`);
  }
  return mask.text(trimmed);
}
