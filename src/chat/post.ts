import { z } from 'zod';
import { Mention } from './places.ts';

export const StepState = z.enum(['pending', 'running', 'done', 'failed']);
export type StepState = z.infer<typeof StepState>;

/** A piece of a post. Only `markdown` is markup; a platform shows all other text as it stands. */
export const Block = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('markdown'), text: z.string() }),
  z.object({ kind: z.literal('text'), text: z.string() }),
  z.object({ kind: z.literal('quote'), text: z.string() }),
  /** Text with mentions in it. Each pings only if its id is in the post's `notify`. */
  z.object({ kind: z.literal('line'), parts: z.array(z.union([z.string(), Mention])) }),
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
  /** Pressing it opens a form with one text field, and the click comes with what was typed. */
  form: z.boolean().optional(),
});
export type Button = z.infer<typeof Button>;

/** The most options that a menu holds, on any platform. */
export const MENU_OPTIONS = 25;

/** A list to pick from. The platform shortens labels that are too long for it. */
export const Menu = z.object({
  /** Comes back in the click, like a button's. */
  id: z.string(),
  placeholder: z.string(),
  options: z.array(
    z.object({
      /** Comes back as the click's value. At most 75 characters. */
      value: z.string(),
      label: z.string(),
      description: z.string().optional(),
    }),
  ),
});
export type Menu = z.infer<typeof Menu>;

/** A file to send. It never passes through Temporal. */
export interface Upload {
  name: string;
  data: Uint8Array;
}

/** Who is speaking and how the turn stands. A platform that has no such style leaves it out. */
export const Banner = z.object({
  agent: z.string(),
  /** 0xRRGGBB. */
  colour: z.number(),
  /** Status, model, time and cost, on a reply's last message. Plain text, of 200 characters in all. */
  facts: z.array(z.string()),
});
export type Banner = z.infer<typeof Banner>;

/** One chat message of ours, in no platform's format. */
export const Post = z.object({
  blocks: z.array(Block),
  buttons: z.array(Button).optional(),
  menu: Menu.optional(),
  banner: Banner.optional(),
  /** Ids to ping; one that no `line` holds is a person's, and is added. Nothing else ever pings. */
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
