import { expect } from '@jest/globals';
import { startDiscord } from '../support/discord/simulator.ts';
import { Longthread, section } from '../support/longthread.ts';
import { ScriptedAgent } from '../support/scripted-agent-handle.ts';
import type { SeenMessage, Simulator } from '../support/simulator.ts';
import { startSlack } from '../support/slack/simulator.ts';
import { found, until } from '../support/until.ts';

/** Restarts are slow on a busy machine. */
export const PATIENCE_MS = 60_000;

/** A thread that has been asked `prompt`, with `$` standing for the platform's name. */
export class Thread {
  readonly chat: Simulator;
  readonly first: SeenMessage;

  constructor(chat: Simulator, prompt: string) {
    this.chat = chat;
    this.first = chat.say(`${chat.mention(chat.users.bot)} ${this.own(prompt)}`);
  }

  own(text: string): string {
    return text.replaceAll('$', this.chat.platform);
  }

  say(text: string): SeenMessage {
    return this.chat.say(this.own(text), { thread: this.first.thread });
  }

  get replies(): SeenMessage[] {
    return this.chat.messages(this.first.thread).filter((m) => m.author === this.chat.users.bot);
  }

  get text(): string {
    return this.replies.map(({ text }) => text).join('\n');
  }

  count(text: string): number {
    return this.text.split(this.own(text)).length - 1;
  }

  shows(text: string): Promise<void> {
    return until(() => expect(this.text).toContain(this.own(text)), PATIENCE_MS);
  }

  withButton(label: string): Promise<SeenMessage> {
    return found(() => this.replies.findLast((m) => m.buttons.includes(label)), PATIENCE_MS);
  }

  /** Waits until `text` is there and no button is left, then checks that it stands once. */
  async endsWith(text: string): Promise<void> {
    await this.shows(text);
    await until(() => expect(this.replies.flatMap((m) => m.buttons)).toEqual([]), PATIENCE_MS);
    expect([this.count(text), this.text]).toEqual([1, this.text]);
  }
}

/** Both platforms and one scripted agent, so that each restart is paid for once. */
export async function scene() {
  const stack = new AsyncDisposableStack();
  const chats: Simulator[] = [stack.use(await startDiscord()), stack.use(await startSlack())];
  const agent = stack.use(new ScriptedAgent());
  const config = (more: object = {}) => ({
    ...Object.assign({}, ...chats.map((chat) => section(chat))),
    // Unconfined, so that the agent's log has process ids that the test can look up.
    agent: { ...agent.table(), confine: 'off' },
    ...more,
  });
  return {
    chats,
    agent,
    stack,
    config,
    longthread: (more?: object) => stack.use(new Longthread(config(more))),
    /** Opens one thread on each platform. */
    ask: (prompt: string) => chats.map((chat) => new Thread(chat, prompt)),
    /** How often the agent was sent this text as a prompt. */
    prompted: (text: string) =>
      agent.events('prompt').filter((prompt) => prompt.text.includes(text)).length,
    ran: (title: string) => agent.events('tool').filter((tool) => tool.title === title).length,
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

export async function each(threads: Thread[], step: (thread: Thread) => unknown): Promise<void> {
  await Promise.all(threads.map(async (thread) => step(thread)));
}
