/**
 * What every platform's simulator offers, so that one conversation can run on any of them.
 * Tests act as people through it, and read what people would see.
 */
export interface Simulator extends AsyncDisposable {
  readonly platform: string;
  /** The platform's section of a config file: tokens and `api_url`, and no access keys. */
  readonly settings: Record<string, string>;
  /** Two channels that the bot can use. */
  readonly channels: { main: string; other: string };
  /** Ids of three people, of another bot and of the bot under test. Each key is also the name. */
  readonly users: { alice: string; bob: string; mallory: string; otherBot: string; bot: string };
  /** The platform's markup for a mention. */
  mention(userId: string): string;
  /** A role or user group named `team`, with the markup that mentions it. */
  readonly team: { id: string; mention: string };

  /** Writes in `channels.main` as alice, unless told otherwise. Works while the bot is away. */
  say(text: string, options?: SayOptions): SeenMessage;
  edit(message: SeenMessage, text: string): void;
  delete(message: SeenMessage): void;
  deleteThread(thread: string): void;
  /** Sends a message's event again. */
  redeliver(message: SeenMessage): void;
  /** Presses a button, by label, as it stood in this copy of the message. Resolves on the ack. */
  click(message: SeenMessage, label: string, options?: { user?: string }): Promise<void>;
  /** Picks an option, by its label, from the message's menu. */
  pick(message: SeenMessage, label: string, options?: { user?: string }): Promise<void>;
  /** Presses a button that opens a form, types `text` and submits it. */
  fill(
    message: SeenMessage,
    label: string,
    text: string,
    options?: { user?: string },
  ): Promise<void>;
  /**
   * Runs a command the way that is usual on the platform: in a thread, in the user's DM, or else in
   * a channel. `values` are its options; where there is no form for them, they are typed after the
   * name, in order, as `name:value`.
   */
  command(
    line: string,
    options: Pick<SayOptions, 'user' | 'thread' | 'channel' | 'direct'> & {
      values?: Record<string, string>;
    },
  ): Promise<void>;
  /** Fills a thread with messages from alice, `old 1` to `old <count>`, and sends no events. */
  backfill(thread: string, count: number, options?: { agoMs?: number; padding?: number }): void;
  /** Makes every link to an attachment that has been given out so far stop working, if links can. */
  expireLinks(): void;

  /** Copies of a thread's messages as they now stand, oldest first, its first message included. */
  messages(thread: string): SeenMessage[];
  /** The texts that only this person was shown, oldest first. */
  privateTexts(user: string): string[];
  /** The same, as messages that can be clicked. A file that was sent to them alone is among them. */
  privateMessages(user: string): SeenMessage[];
  /** The top level of a channel, oldest first. */
  channelMessages(channel: string): SeenMessage[];
  /** All of a person's DM with the bot, its threads included, oldest first. */
  directMessages(user: string): SeenMessage[];
  /** Calls `listener` when a write by the bot arrives. Returns a function that ends the calls. */
  onWrite(listener: (message: SeenMessage) => void): () => void;
  /** Every API call so far. */
  readonly calls: readonly { operation: Operation; status: number; at: number }[];

  /** Spoils the next `times` calls of one kind (default 1). */
  fail(operation: Operation, fault: Fault, times?: number): void;
  /** Closes the bot's sockets. What happens until it is back is not replayed. */
  dropSockets(): void;
  /** Leaves the bot's present sockets open but silent. */
  freezeSockets(): void;
  /** Takes away or gives back the bot's right to write. */
  setWritable(writable: boolean): void;
}

export interface SimulatorOptions {
  /** Added to each call, half each way. Events take half. Default 0. */
  roundTripMs?: number;
  /** Whether the platform's rate limits are enforced. Default true. */
  rateLimits?: boolean;
}

export interface SayOptions {
  user?: string;
  channel?: string;
  /** The `thread` of an earlier message. */
  thread?: string;
  /** In the user's DM with the bot. */
  direct?: boolean;
  /** Replies to, or shares, this message. */
  quote?: SeenMessage;
  files?: { name: string; data: Uint8Array; contentType?: string; isVoice?: boolean }[];
}

export interface SeenMessage {
  id: string;
  /** The id of the thread that holds the message, or that it would open, as in `ThreadRef.id`. */
  thread: string;
  author: string;
  /** All that a reader sees, with the platform's escapes undone and Markdown left as written. */
  text: string;
  /** Labels of the buttons that can be pressed. */
  buttons: string[];
  /** Labels of its menu's options. */
  menu: string[];
  files: { name: string; data: Uint8Array }[];
  /** The bot's reactions, as Unicode, in the order added. */
  reactions: string[];
  /** Who or what the message has ever pinged: user ids, role ids or `everyone`. */
  pinged: string[];
}

export type Operation = 'post' | 'edit' | 'react' | 'open-thread' | 'read' | 'other';

export type Fault =
  | 'rate-limit'
  | 'server-error'
  /** The call takes effect, and then the connection is reset before the response. */
  | 'lost-response';
