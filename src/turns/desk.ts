import type { ThreadRef } from '../chat/places.ts';
import type { Upload } from '../chat/post.ts';

/** What the agent's tools can reach of the turn that is running in their thread. */
export interface Desk {
  readonly thread: ThreadRef;
  readonly turnId: string;
  /** Where the agent works. */
  readonly folder: string;
  /** The largest file that the chat takes. */
  readonly uploadBytes: number;
  /** Asks the thread, unless too many questions are open. The answer is the agent's next prompt. */
  ask(question: string, choices: string[]): boolean;
  /** Posts a file below the reply so far, once however often it is repeated in this turn. */
  send(file: Upload, caption?: string): Promise<void>;
}
