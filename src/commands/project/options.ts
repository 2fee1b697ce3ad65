import { z } from 'zod';
import type { CommandOption } from '../../chat/listener.ts';
import { ProjectSettings } from '../../contracts/project.ts';

type Key = keyof ProjectSettings;

interface Setting extends CommandOption {
  key: Key;
  /** From what was typed. Its error ends a sentence that starts with the option's name. */
  value: z.ZodType<ProjectSettings[Key], string>;
}

const text = (most: number): Pick<Setting, 'type' | 'value'> => ({
  type: 'text',
  value: z.string().max(most, `can have at most ${most} characters.`),
});
const flag = { type: 'boolean', value: z.stringbool('must be true or false.') } as const;
const AMOUNT = 'must be an amount of US dollars above zero, such as 5 or 2.50.';
const dollars = {
  type: 'text',
  value: z
    .string()
    .regex(/^\$?\d{1,7}(\.\d{1,4})?$/, AMOUNT)
    .transform((typed) => Number(typed.replace('$', '')))
    .refine((amount) => amount > 0, AMOUNT),
} as const;
const policy = {
  type: 'text',
  value: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['ask', 'allow', 'deny'], 'must be ask, allow or deny.')),
} as const;

/** A project's settings, under the names that people type. */
export const SETTINGS: readonly Setting[] = [
  { name: 'agent', key: 'agent', description: 'Its name in the settings', ...text(100) },
  { name: 'model', key: 'model', description: 'As /models names it', ...text(200) },
  { name: 'mode', key: 'mode', description: "One of the agent's modes", ...text(200) },
  {
    name: 'folder',
    key: 'subfolder',
    description: 'Where to work, inside the project',
    ...text(500),
  },
  { name: 'permissions', key: 'permissions', description: 'ask, allow or deny', ...policy },
  {
    name: 'thread_budget',
    key: 'threadBudget',
    description: 'US dollars for each thread',
    ...dollars,
  },
  { name: 'daily_budget', key: 'dailyBudget', description: 'US dollars for each day', ...dollars },
  { name: 'worktrees', key: 'worktrees', description: 'Give each thread its own branch', ...flag },
  { name: 'mentions', key: 'mentions', description: 'Start threads only on a mention', ...flag },
  {
    name: 'setup',
    key: 'setup',
    description: 'A shell line that prepares a worktree',
    ...text(1_000),
  },
  {
    name: 'instructions',
    key: 'instructions',
    description: 'What every thread is told',
    ...text(6_000),
  },
];

export interface Wishes {
  values: ProjectSettings;
  unset: Key[];
}

/** What the options of `/project set` ask for, or all that is wrong with them. */
export function readWishes(
  input: Record<string, string | undefined>,
): Wishes | { mistakes: string[] } {
  const mistakes: string[] = [];
  const values: Record<string, unknown> = {};
  const unset: Key[] = [];
  for (const { name, key, value } of SETTINGS) {
    const typed = input[name]?.trim();
    if (typed === undefined) continue;
    const { data, error } = value.safeParse(typed);
    if (!typed) mistakes.push(`${name} has no value. To remove it, use unset:${name}.`);
    else if (error) mistakes.push(`${name} ${error.issues[0]?.message}`);
    else values[key] = data;
  }
  const names = new Set(input.unset?.toLowerCase().match(/[^\s,]+/g));
  for (const { name, key } of SETTINGS) {
    if (!names.delete(name)) continue;
    if (key in values) mistakes.push(`${name} cannot be both set and unset.`);
    unset.push(key);
  }
  if (names.size > 0) {
    mistakes.push(`unset takes any of: ${SETTINGS.map(({ name }) => name).join(', ')}.`);
  }
  return mistakes.length > 0 ? { mistakes } : { values: ProjectSettings.parse(values), unset };
}
