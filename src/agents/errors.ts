import { RequestError } from '@agentclientprotocol/sdk';
import { z } from 'zod';

/** Why an agent cannot serve a thread, in words that are fit for the chat. */
export class AgentError extends Error {
  override readonly name = 'AgentError';
}

/** https://agentclientprotocol.com/protocol/schema#errorcode */
const CODES = { loginNeeded: -32000, notFound: -32002, unknownMethod: -32601 };

export function hasCode(error: unknown, code: keyof typeof CODES): boolean {
  return error instanceof RequestError && error.code === CODES[code];
}

/** Agents put the cause of an "Internal error" in any of these places. */
const Cause = z.union([
  z.string(),
  z.object({ message: z.string() }).transform(({ message }) => message),
  z.object({ details: z.string() }).transform(({ details }) => details),
  z.object({ error: z.string() }).transform(({ error }) => error),
]);

/** An error's message together with the cause in its data. Not masked. */
export function causeOf(error: unknown): string {
  const message = Error.isError(error) ? error.message : String(error);
  const cause = error instanceof RequestError ? Cause.safeParse(error.data).data : undefined;
  return cause && !message.includes(cause) ? `${message}: ${cause}` : message;
}
