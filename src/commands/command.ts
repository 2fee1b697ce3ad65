import type { Sender } from '../chat/events.ts';
import type { CommandListing } from '../chat/listener.ts';
import type { ThreadRef } from '../chat/places.ts';
import { plain, type Post } from '../chat/post.ts';
import type { Request } from '../contracts/signals.ts';
import type { Threads } from '../temporal/threads.ts';

/** Who may do something, by the access rule. */
export type Role = 'prompter' | 'approver';

/** One use of a command or a button, on any platform. */
export interface Call {
  eventId: string;
  at: number;
  sender: Sender;
  /** Absent at channel level. */
  thread: ThreadRef | undefined;
  threads: Threads;
}

/** Something that a person can ask of the bridge itself. What it returns is shown to them alone. */
export interface Action {
  role: Role;
  run(call: Call): Promise<Post | undefined>;
}

export interface Command extends Action, CommandListing {}

type Origin = 'eventId' | 'at' | 'by';
type Wish<R = Request> = R extends Request ? Omit<R, Origin> : never;

/** An action that is one signal to the thread's workflow, which says what came of it. */
export function signalling(role: Role, wish: Wish): Action {
  return {
    role,
    async run({ eventId, at, sender, thread, threads }) {
      const receipt =
        thread && (await threads.request(thread, { ...wish, eventId, at, by: sender }));
      switch (receipt?.kind) {
        case 'applied':
          return receipt.text === undefined ? undefined : plain(receipt.text);
        case 'stored':
          return plain('Noted. It takes effect as soon as a worker is running.');
        default:
          return plain('That works in a thread where I am working. Mention me to start one.');
      }
    },
  };
}
