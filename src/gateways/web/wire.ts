// What passes between the browser chat and its page. The page imports this, so it needs no Node.
import type { CommandListing } from '../../chat/listener.ts';
import { spell } from '../../chat/mentions.ts';
import type { Attachment } from '../../chat/places.ts';
import type { Post } from '../../chat/post.ts';

/** Stands in for both the channel and the DM: it holds whatever belongs to no thread. */
export const NOTICES = 'notices';

export const UPLOAD_LIMITS = { files: 10, megabytes: 50 } as const;

export interface WebThread {
  /** The id of its first message. */
  id: string;
  title: string;
  /** When its latest message was written. */
  at: number;
  state: 'idle' | 'working' | 'asking' | 'deleted';
}

export interface WebMessage {
  id: string;
  thread: string;
  /** Its place among all messages. */
  position: number;
  at: number;
  /** An `answer` is the bot's reply to a command or a click, and no part of the conversation. */
  author: 'person' | 'bot' | 'answer';
  /** Absent once the message is deleted. */
  post?: Post;
  files: Attachment[];
  reactions: string[];
}

/** Every write takes the next revision, so a reader needs only one number to resume. */
export type Change = { revision: number; thread: WebThread } | MessageChange;
export type MessageChange = { revision: number; message: WebMessage };

export interface Overview {
  revision: number;
  threads: Change[];
  commands: readonly CommandListing[];
}

export interface MessagePage {
  /** Newest first. */
  messages: MessageChange[];
  hasEarlier: boolean;
}

/** A change to a growing message, as an edit of the JSON that this stream last sent for it. */
interface Splice {
  revision: number;
  id: string;
  head: number;
  text: string;
  tail: number;
}

export type Frame = Change | Splice;

/** One end of one stream. Both ends remember the same messages: those that are still growing. */
export class Splicer {
  readonly #growing = new Map<string, string>();

  pack(change: Change): Frame {
    if (!('message' in change)) return change;
    const { revision, message } = change;
    const before = this.#growing.get(message.id);
    const after = this.#remember(message);
    if (before === undefined) return change;

    const shared = Math.min(before.length, after.length);
    let head = 0;
    let tail = 0;
    while (head < shared && before[head] === after[head]) head++;
    while (head + tail < shared && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
    return { revision, id: message.id, head, text: after.slice(head, after.length - tail), tail };
  }

  unpack(frame: Frame): Change {
    const change = 'id' in frame ? this.#apply(frame) : frame;
    if ('message' in change) this.#remember(change.message);
    return change;
  }

  #apply({ revision, id, head, text, tail }: Splice): Change {
    const before = this.#growing.get(id) ?? '';
    const after = before.slice(0, head) + text + before.slice(before.length - tail);
    return { revision, message: JSON.parse(after) as WebMessage };
  }

  #remember(message: WebMessage): string {
    const json = JSON.stringify(message);
    if (message.post?.live) this.#growing.set(message.id, json);
    else this.#growing.delete(message.id);
    return json;
  }
}

/** The changes in a stream of server-sent events, in the batches in which they arrive. */
export async function* readChanges(response: Response): AsyncGenerator<Change[]> {
  const splicer = new Splicer();
  // Safari cannot iterate over a stream.
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    const events = (unfinished + read.value).split('\n\n');
    unfinished = events.pop() ?? '';
    const frames = events.flatMap((event) => JSON.parse(event.slice('data:'.length)) as Frame[]);
    yield frames.map((frame) => splicer.unpack(frame));
  }
}

/** The words of a post, with Markdown left as written. */
export function textOf(post: Post | undefined): string {
  const lines = (post?.blocks ?? []).map((block) => {
    if (block.kind === 'step') return `[${block.state}] ${block.title}`;
    if (block.kind !== 'line') return block.text;
    return block.parts.map(spell).join('');
  });
  return lines.join('\n');
}
