import { z } from 'zod';
import { ThreadRef } from '../chat/places.ts';

export const LOGIN_LIMITS = {
  /** Device codes last about 15 minutes, so the end is reported while it still means something. */
  totalMs: 14 * 60_000,
  linkMs: 30_000,
  /** A terminal takes no longer line on macOS (MAX_CANON). */
  codeCharacters: 1000,
} as const;

export const LoginRequest = z.object({
  agent: z.string(),
  /** The DM with the admin who asked. */
  dm: ThreadRef,
  totalMs: z.number(),
  linkMs: z.number(),
});
export type LoginRequest = z.infer<typeof LoginRequest>;

/** What the admin sends to a running login. A code is encrypted. */
export const LoginInput = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('code'), sealed: z.string() }),
  z.object({ kind: z.literal('cancel') }),
]);
export type LoginInput = z.infer<typeof LoginInput>;

export const LOGIN_INPUT_SIGNAL = 'input';
/** Returns every `LoginInput` so far. */
export const LOGIN_INPUTS_QUERY = 'inputs';

/** The first words of a login's buttons. The agent and the workflow's run follow. */
export const LOGIN_BUTTONS = { code: 'auth-code', cancel: 'auth-cancel' } as const;

/** One login: a run of the agent's workflow. */
export interface LoginRef {
  agent: string;
  runId: string;
}

export interface AuthActivities {
  /** Runs the login and tells the admin how it went. Neither link nor code is in the result. */
  logIn: (request: LoginRequest) => Promise<{ host: string; ending: string }>;
}

export function authWorkflowId(bot: string, agent: string): string {
  return `${bot}:auth:${agent}`;
}
