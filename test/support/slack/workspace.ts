import type { SeenMessage } from '../simulator.ts';
import { controlsIn, emojiNamed, type Json, Refusal, visibleText } from './display.ts';

export const TEAM = 'T0ACME';
export const GROUP = 'S0TEAM';
export const BOT_ID = 'B0BOT';
export const USERS = {
  alice: 'U0ALICE',
  bob: 'U0BOB',
  mallory: 'U0MALLORY',
  otherBot: 'U0OTHERBOT',
  bot: 'U0BOT',
  guest: 'U0GUEST',
  external: 'U0EXTERNAL',
};
export const CHANNELS = {
  main: 'C0MAIN',
  other: 'C0OTHER',
  private: 'G0PRIVATE',
  /** The bot has not been invited here. */
  unjoined: 'C0UNJOINED',
};

export interface Message {
  channel: string;
  /** The message as Slack's API returns it. */
  wire: Json;
  reactions: string[];
  pinged: Set<string>;
  /** When its stream began, while that is open. */
  streamingSince?: number;
  stoppedByUser?: boolean;
  files?: SeenMessage['files'];
  /** The one person who sees it, if it is ephemeral. */
  onlyFor?: string;
}

export const threadOf = ({ channel, wire }: Message): string =>
  `${channel}:${wire.thread_ts ?? wire.ts}`;

export const directChannel = (user: string): string => `D${user.slice(1)}`;

export function seen(message: Message): SeenMessage {
  const { wire } = message;
  return {
    id: wire.ts,
    thread: threadOf(message),
    author: wire.user,
    text: visibleText(wire.text, wire.blocks),
    buttons: controlsIn(wire.blocks, 'button').map((button) => button.text.text),
    menu: controlsIn(wire.blocks, 'static_select').flatMap(({ options }) =>
      options.map((option: Json) => option.text.text),
    ),
    files: message.files ?? [],
    reactions: message.reactions.map((name) => emojiNamed(name) ?? name),
    pinged: [...message.pinged],
  };
}

/** The messages of one workspace, and the events that changes to them cause. */
export class Workspace {
  writable = true;
  /** Ephemeral messages, which no method lists and no event tells of. */
  readonly ephemeral: Message[] = [];
  /** The agent status of each thread. */
  readonly statuses = new Map<string, string>();
  readonly directChannels = new Set<string>();
  readonly writeListeners = new Set<(message: Message) => void>();
  readonly #messages = new Map<string, Message>();
  readonly #threads = new Map<string, Message[]>();
  readonly #emit: (event: Json) => void;
  #lastMicros = 0;

  constructor(emit: (event: Json) => void) {
    this.#emit = emit;
  }

  nextTs(): string {
    this.#lastMicros = Math.max(this.#lastMicros + 1, Date.now() * 1000);
    return String(this.#lastMicros).replace(/\d{6}$/, '.$&');
  }

  checkMember(channel: string): void {
    if (channel === CHANNELS.unjoined) throw new Refusal('not_in_channel');
    if (!Object.values(CHANNELS).includes(channel) && !this.directChannels.has(channel)) {
      throw new Refusal('channel_not_found');
    }
  }

  get(ts: string, channel?: string): Message {
    const message = this.#messages.get(ts);
    if (message && (channel ?? message.channel) === message.channel) return message;
    throw new Refusal('message_not_found');
  }

  thread(id: string): Message[] {
    return this.#threads.get(id) ?? [];
  }

  inChannel(channel: string): Message[] {
    return [...this.#messages.values()].filter((message) => message.channel === channel);
  }

  add(channel: string, fields: Json): Message {
    const wire = { type: 'message', team: TEAM, ts: this.nextTs(), ...fields };
    const message: Message = { channel, wire, reactions: [], pinged: new Set() };
    this.#messages.set(wire.ts, message);
    this.#threads.getOrInsert(threadOf(message), []).push(message);
    return message;
  }

  backfill(thread: string, count: number, { agoMs = 0, padding = 0 }): void {
    const [channel = '', thread_ts] = thread.split(':');
    for (let n = 1; n <= count; n++) {
      const ts = (Number(this.nextTs()) - agoMs / 1000).toFixed(6);
      const text = `old ${n}${padding ? ` ${'x'.repeat(padding)}` : ''}`;
      this.add(channel, { user: USERS.alice, thread_ts, ts, text });
    }
  }

  /** Ephemeral messages, and the files that the bot sent to this person's DM. */
  privateTo(user: string): Message[] {
    const files = this.inChannel(directChannel(user)).filter(
      ({ wire }) => wire.files && wire.user === USERS.bot,
    );
    return [...this.ephemeral.filter(({ onlyFor }) => onlyFor === user), ...files].toSorted(
      (a, b) => Number(a.wire.ts) - Number(b.wire.ts),
    );
  }

  addEphemeral(channel: string, onlyFor: string, { text = '', blocks, thread_ts }: Json): void {
    const wire = { ts: this.nextTs(), user: USERS.bot, text, blocks, thread_ts };
    this.ephemeral.push({ channel, onlyFor, wire, reactions: [], pinged: new Set() });
  }

  change(message: Message, fields: Json): void {
    const previous_message = message.wire;
    message.wire = { ...previous_message, ...fields };
    this.#notice(message, { subtype: 'message_changed', message: message.wire, previous_message });
  }

  /** A root that has replies leaves a tombstone behind. */
  remove(message: Message): void {
    const thread = this.thread(threadOf(message));
    if (thread[0] === message && thread.length > 1) {
      const tombstone = { subtype: 'tombstone', text: 'This message was deleted.' };
      return this.change(message, { ...tombstone, user: 'USLACKBOT', thread_ts: message.wire.ts });
    }
    thread.splice(thread.indexOf(message), 1);
    this.#messages.delete(message.wire.ts);
    const { wire } = message;
    this.#notice(message, {
      subtype: 'message_deleted',
      deleted_ts: wire.ts,
      previous_message: wire,
    });
  }

  announce({ channel, wire }: Pick<Message, 'channel' | 'wire'>): void {
    if (channel === CHANNELS.unjoined) return;
    const channel_type = { D: 'im', G: 'group' }[channel.charAt(0)] ?? 'channel';
    this.#emit({ ...wire, channel, channel_type, event_ts: wire.ts });
  }

  wrote(message: Message): void {
    for (const listener of this.writeListeners) listener(message);
  }

  #notice({ channel }: Message, fields: Json): void {
    const wire = { type: 'message', hidden: true, ts: this.nextTs(), ...fields };
    this.announce({ channel, wire });
  }
}
