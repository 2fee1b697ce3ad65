import { z } from 'zod';
import { Post } from '../chat/post.ts';
import { Ending, Update } from './updates.ts';

const part = z.number().int();

/** One fact about a reply. These are stored on disk, so add to them and change none. */
export const ReplyEntry = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('update'), update: Update }),
  z.object({
    kind: z.literal('ending'),
    ending: Ending,
    notify: z.string().optional(),
    facts: z.array(z.string()).optional(),
  }),
  /** This post is about to leave, at `at` (epoch ms). It may or may not arrive. */
  z.object({ kind: z.literal('posting'), part, post: Post, at: z.number() }),
  z.object({ kind: z.literal('posted'), part, id: z.string() }),
  /** The part is not live, and the chat shows it as the entries before this one leave it. */
  z.object({ kind: z.literal('settled'), part }),
  /** The part's message was deleted. */
  z.object({ kind: z.literal('gone'), part }),
]);
export type ReplyEntry = z.infer<typeof ReplyEntry>;

/** What another process needs to go on with a reply. */
export interface ReplyJournal {
  past: readonly ReplyEntry[];
  /** Once this returns, the entry must outlive the process. */
  append(entry: ReplyEntry): void;
}
