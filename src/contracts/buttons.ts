import { z } from 'zod';

/** What a button does. It names its turn or question, so a late click can never hit another. */
const Action = z.union([
  z.tuple([z.literal('stop'), z.string()]),
  z.tuple([z.literal('answer'), z.string(), z.string()]),
  z.tuple([z.literal('late'), z.string(), z.enum(['run', 'skip'])]),
]);
export type Action = z.infer<typeof Action>;

export function buttonId(...action: Action): string {
  return action.join(' ');
}

export function parseButtonId(id: string): Action | undefined {
  return Action.safeParse(id.split(' ')).data;
}
