import { z } from 'zod';

export const StepState = z.enum(['pending', 'running', 'done', 'failed']);
export type StepState = z.infer<typeof StepState>;

/** A piece of a post. Only `markdown` is markup; a platform shows all other text as it stands. */
export const Block = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('markdown'), text: z.string() }),
  z.object({ kind: z.literal('text'), text: z.string() }),
  /** Small print from the bridge itself. */
  z.object({ kind: z.literal('note'), text: z.string() }),
  z.object({ kind: z.literal('code'), text: z.string(), language: z.string().optional() }),
  /** One line of progress: a tool call or an entry of the agent's plan. */
  z.object({ kind: z.literal('step'), id: z.string(), title: z.string(), state: StepState }),
]);
export type Block = z.infer<typeof Block>;

export const Button = z.object({
  /** Comes back in the click. At most 100 characters. */
  id: z.string(),
  label: z.string(),
  style: z.enum(['primary', 'danger']).optional(),
});
export type Button = z.infer<typeof Button>;

/** One chat message of ours, in no platform's format. */
export const Post = z.object({
  blocks: z.array(Block),
  buttons: z.array(Button).optional(),
  /** Ids of the people to ping. Nothing else in a post ever pings anyone. */
  notify: z.array(z.string()).optional(),
  /** More is coming, so the last block may hold half-written Markdown. */
  live: z.boolean().optional(),
});
export type Post = z.infer<typeof Post>;

/** A post that may change while it waits for the rate limit, so that the newest state is sent. */
export interface Draft {
  /** First and final text is urgent, and goes before other writes. May change while waiting. */
  readonly urgent: boolean;
  /** Called once for each try, as the write leaves. */
  render(): Post;
}

/** The draft of a post that will not change. */
export function fixed(post: Post): Draft {
  return { urgent: true, render: () => post };
}

/** A post of plain words. */
export function plain(text: string): Post {
  return { blocks: [{ kind: 'text', text }] };
}
