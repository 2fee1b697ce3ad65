import type { ChatEvent, MessageEvent } from './events.ts';
import type { ThreadRef } from './places.ts';

/** The way in from one platform. It reconnects by itself for as long as that can help. */
export interface Listener extends AsyncDisposable {
  /** Checks the set-up, connects and resolves once events flow. Rejects with a `SetupError`. */
  start(inbox: Inbox, commands: readonly CommandListing[]): Promise<Presence>;

  /** Why events do not flow right now, or undefined if they do. */
  readonly problem: string | undefined;
  /** The socket's last proof of life, in epoch ms: all earlier events reached the inbox. */
  readonly aliveAt: number;

  /**
   * The messages written after `since` (epoch ms) wherever the bot may be asked, in one batch for
   * each thread, oldest message first. `known` lists the threads that are ours.
   */
  missed(since: number, known: () => Promise<ThreadRef[]>): AsyncIterable<MessageEvent[]>;
  /** One thread's messages after `since`, oldest first, its opening message included. */
  missedIn(thread: ThreadRef, since: number): Promise<MessageEvent[]>;
}

export interface Inbox {
  /** Called in the order of arrival. Resolves once the event is stored or known not to be ours. */
  receive(event: ChatEvent): Promise<void>;
  /** Called before the first event of each connection that may have missed some. */
  connected(): void;
  /** Channels that are allowed beside those in the settings, such as projects' channels. */
  extraChannels(): ReadonlySet<string>;
}

/** A command as the platform's own menu shows it. */
export interface CommandListing {
  name: string;
  description: string;
  /** Those that are required come first. */
  options?: readonly CommandOption[];
  /** In place of options. One arrives under the name `<command> <subcommand>`. */
  subcommands?: readonly CommandListing[];
}

export interface CommandOption {
  name: string;
  description: string;
  /** Only a hint for the platform's own form: every value arrives as text. */
  type: 'text' | 'integer' | 'boolean';
  required?: boolean;
}

/** What the start-up lines say of a platform. */
export interface Presence {
  botName: string;
  /** Where the bot listens, such as `#general in Acme`. */
  places: string[];
  /** What is wrong but not fatal, each with its fix. */
  warnings: string[];
}
