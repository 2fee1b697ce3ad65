// The words in which a test holds a conversation with the real program, on any platform.
import { startDiscord, type DiscordOptions } from './discord/simulator.ts';
import { Longthread, section } from './longthread.ts';
import { ScriptedAgent } from './scripted-agent-handle.ts';
import type { SayOptions, SeenMessage, Simulator } from './simulator.ts';
import { startSlack, type SlackOptions } from './slack/simulator.ts';
import { until } from './until.ts';
import { WebDriver } from './web/simulator.ts';

/** How long a wait may take. Restarts are slow, and tests share Slack's fifty edits a minute. */
export const PATIENCE_MS = 90_000;

const SIMULATORS = { discord: startDiscord, slack: startSlack };
/** The platforms that have a section in the settings, and a simulator. */
export const PLATFORMS = Object.keys(SIMULATORS) as (keyof typeof SIMULATORS)[];
export type Platform = (typeof PLATFORMS)[number];
export type AnyPlatform = Platform | 'web';

/** `channels`: talk outside our threads, and DMs. `access`: the keys of a platform's section. */
export type Capability = 'people' | 'bots' | 'channels' | 'access';
export const CAPABILITIES: Record<AnyPlatform, Capability[]> = {
  discord: ['people', 'bots', 'channels', 'access'],
  slack: ['people', 'bots', 'channels', 'access'],
  web: [],
};

export interface BridgeOptions {
  /** Default: `PLATFORMS`, in one process. */
  platforms?: AnyPlatform[];
  simulator?: DiscordOptions & SlackOptions;
  /** Keys for each platform's section, over those of `section`. */
  access?: (chat: Simulator) => object;
  /** Keys for `[agent]`, over those of an unconfined scripted agent. */
  agent?: object;
  /** Other tables and top-level keys. */
  config?: object;
}

/** Simulators, a scripted agent and a configured longthread that has not been started. */
export async function prepareBridge(options: BridgeOptions = {}) {
  const stack = new AsyncDisposableStack();
  const chats: Simulator[] = [];
  for (const platform of options.platforms ?? PLATFORMS) {
    if (platform !== 'web') chats.push(stack.use(await SIMULATORS[platform](options.simulator)));
  }
  const agent = stack.use(new ScriptedAgent());
  const config: Record<string, any> = Object.assign(
    { agent: { ...agent.table(), confine: 'off', ...options.agent }, ...options.config },
    ...chats.map((chat) => section(chat, options.access?.(chat))),
  );
  const longthread = stack.use(new Longthread(config));
  if (options.platforms?.includes('web')) {
    // The browser chat calls its admin by this name.
    longthread.env.USER = 'alice';
    chats.push(
      stack.use(new WebDriver(() => (longthread.isRunning ? longthread.consoleLink : ''))),
    );
  }
  const rooms = chats.map((chat) => new Room(chat, agent, longthread));
  return {
    agent,
    longthread,
    config,
    rooms,
    on: (platform: AnyPlatform) => rooms.find(({ chat }) => chat.platform === platform)!,
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}
export type Bridge = Awaited<ReturnType<typeof prepareBridge>>;

/** The same, started and ready. */
export async function startBridge(options?: BridgeOptions): Promise<Bridge> {
  await using onFailure = new AsyncDisposableStack();
  const bridge = onFailure.use(await prepareBridge(options));
  await bridge.longthread.start();
  onFailure.move();
  return bridge;
}

/** One platform, with the bot in it. */
export class Room {
  readonly chat: Simulator;
  readonly agent: ScriptedAgent;
  readonly longthread: Longthread;
  readonly users: Simulator['users'];
  /** The markup that mentions the bot. */
  readonly bot: string;
  /** Where new threads start, unless a message names its channel. */
  channel: string;

  constructor(chat: Simulator, agent: ScriptedAgent, longthread: Longthread) {
    this.chat = chat;
    this.agent = agent;
    this.longthread = longthread;
    this.users = chat.users;
    this.bot = chat.mention(chat.users.bot);
    this.channel = chat.channels.main;
  }

  has(capability: Capability): boolean {
    return CAPABILITIES[this.chat.platform as AnyPlatform].includes(capability);
  }

  /** Without `people`, bob is alice. */
  nameOf(userId: string): string | undefined {
    return Object.entries(this.users).find(([, id]) => id === userId)?.[0];
  }

  /** Writes at channel level, as alice unless told otherwise. */
  say(text: string, options?: SayOptions): Thread {
    return new Thread(this, this.chat.say(text, { channel: this.channel, ...options }));
  }

  mention(text: string, options?: SayOptions): Thread {
    return this.say(`${this.bot} ${text}`, options);
  }
}

export class Thread {
  readonly id: string;
  /** The message that began it. */
  readonly first: SeenMessage;
  readonly #room: Room;

  constructor(room: Room, first: SeenMessage) {
    this.#room = room;
    this.first = first;
    this.id = first.thread;
  }

  say(text: string, options?: SayOptions): SeenMessage {
    return this.#room.chat.say(text, { thread: this.id, ...options });
  }

  mention(text: string, options?: SayOptions): SeenMessage {
    return this.say(`${this.#room.bot} ${text}`, options);
  }

  /** Runs a command in the platform's usual way, and waits for this private answer. */
  command(line: string, answer: string, user = this.#room.users.alice): Promise<void> {
    const run = () => this.#room.chat.command(line, { thread: this.id, user });
    return this.tellsPrivately(user, answer, run);
  }

  /** Does something, and waits until only `user` has been told `answer`. */
  async tellsPrivately(user: string, answer: string, act: () => unknown): Promise<void> {
    const { chat } = this.#room;
    const before = chat.privateTexts(user).length;
    await act();
    const news = () => chat.privateTexts(user).slice(before);
    await this.until(`a private "${answer}"`, () => news().some((text) => text.includes(answer)));
  }

  botMessages(): SeenMessage[] {
    const { chat, users } = this.#room;
    return chat.messages(this.id).filter(({ author }) => author === users.bot);
  }

  botTexts(): string[] {
    return this.botMessages().map(({ text }) => text);
  }

  /** The bot's reactions on a message, as they now stand. */
  reactions(message = this.first): string[] {
    return this.#room.chat.messages(this.id).find(({ id }) => id === message.id)?.reactions ?? [];
  }

  /** What the scripted agent has been sent, in any session of this thread. */
  prompts() {
    const ids = this.#room.chat.messages(this.id).map(({ id }) => `"message_id":"${id}"`);
    const all = this.#room.agent.events('prompt');
    const sessions = all
      .filter(({ blocks }) =>
        blocks.some((b) => 'text' in b && ids.some((id) => b.text.includes(id))),
      )
      .map(({ sessionId }) => sessionId);
    return all.filter(({ sessionId }) => sessions.includes(sessionId));
  }

  /** Waits for a message of the bot's with this text. */
  shows(text: string | RegExp): Promise<SeenMessage> {
    const pattern = typeof text === 'string' ? new RegExp(RegExp.escape(text)) : text;
    return this.until(`"${text}"`, () => this.botMessages().find((m) => pattern.test(m.text)));
  }

  /** Waits for a message on which this button can be pressed. */
  card(button = 'Allow once'): Promise<SeenMessage> {
    const find = () => this.botMessages().find(({ buttons }) => buttons.includes(button));
    return this.until(`a "${button}" button`, find);
  }

  /** Waits for a button, and presses it. Returns its message as it stood then. */
  async click(button: string, user?: string): Promise<SeenMessage> {
    const card = await this.card(button);
    await this.#room.chat.click(card, button, { user });
    return card;
  }

  async reacts(emoji: string, message = this.first): Promise<void> {
    await this.until(`the reaction ${emoji}`, () => this.reactions(message).includes(emoji));
  }

  /** Waits until the bot has written and no button is left, and returns all that it wrote. */
  async settled(): Promise<string> {
    await this.until('the end of the turn', () => {
      const messages = this.botMessages();
      return messages.length > 0 && messages.every(({ buttons }) => buttons.length === 0);
    });
    return this.botTexts().join('\n');
  }

  /** Waits until `check` returns something truthy. A failure shows the thread and the log's end. */
  async until<T>(what: string, check: () => T): Promise<NonNullable<T>> {
    try {
      return (await until(check, PATIENCE_MS))!;
    } catch (cause) {
      throw new Error(`Waited in vain for ${what}.\n${this.#describe()}`, { cause });
    }
  }

  #describe(): string {
    const { chat, longthread } = this.#room;
    const lines = chat.messages(this.id).map(({ author, text, buttons, reactions }) => {
      const name = this.#room.nameOf(author);
      const marks = [...buttons.map((label) => `[${label}]`), ...reactions].join(' ');
      return `  ${name}: ${JSON.stringify(text.slice(0, 400))} ${marks}`;
    });
    const log = longthread.stderr.trimEnd().split('\n').slice(-8);
    const tail = log.map((line) => `  ${line.slice(0, 300)}`);
    return ['The thread:', ...lines, 'The log ends:', ...tail].join('\n');
  }
}
