import { plain } from '../chat/post.ts';
import type { Request } from '../contracts/signals.ts';
import type { Action, Answer, Call, Role } from './command.ts';

type Wish<R = Request> = R extends Request ? Omit<R, 'eventId' | 'at' | 'by'> : never;

export const NO_THREAD = 'That works in a thread where I am working. Mention me to start one.';

/** Sends one signal to the thread's workflow, which says what came of it. */
export async function signal(call: Call, wish: Wish): Promise<Answer | undefined> {
  const { eventId, at, sender, thread, threads } = call;
  const receipt = thread && (await threads.request(thread, { ...wish, eventId, at, by: sender }));
  switch (receipt?.kind) {
    case 'applied':
      return receipt.text === undefined ? undefined : plain(receipt.text);
    case 'stored':
      return plain('Noted. It takes effect as soon as a worker is running.');
    default:
      return plain(NO_THREAD);
  }
}

/** An action that is nothing but that signal. */
export function signalling(role: Role, wish: Wish): Action {
  return { role, run: (call) => signal(call, wish) };
}
