import { expect } from '@jest/globals';
import { prepareBridge, Thread, type Room } from '../support/conversation.ts';
import type { Simulator } from '../support/simulator.ts';

const named = (text: string, chat: Simulator) => text.replaceAll('$', chat.platform);

/** One of a conversation's copies, one for each platform. In its texts, `$` names that platform. */
class Twin extends Thread {
  readonly chat: Simulator;

  constructor(room: Room, prompt: string) {
    super(room, room.mention(named(prompt, room.chat)).first);
    this.chat = room.chat;
  }

  own(text: string): string {
    return named(text, this.chat);
  }

  override say(text: string) {
    return super.say(this.own(text));
  }

  override shows(text: string) {
    return super.shows(this.own(text));
  }

  get text(): string {
    return this.botTexts().join('\n');
  }

  count(text: string): number {
    return this.text.split(this.own(text)).length - 1;
  }

  /** Waits until `text` is there and no button is left, then checks that it stands once. */
  async endsWith(text: string): Promise<void> {
    await this.shows(text);
    await this.settled();
    expect([this.count(text), this.text]).toEqual([1, this.text]);
  }
}

/** A bridge, not yet started, whose platforms go in step, so that each restart is paid for once. */
export async function scene(config: object = {}) {
  const bridge = await prepareBridge({ config });
  const { agent, rooms } = bridge;
  return {
    ...bridge,
    /** Opens one thread on each platform. */
    ask: (prompt: string) => rooms.map((room) => new Twin(room, prompt)),
    /** How often the agent was sent this text as a prompt. */
    prompted: (text: string) =>
      agent.events('prompt').filter((prompt) => prompt.text.includes(text)).length,
    ran: (title: string) => agent.events('tool').filter((tool) => tool.title === title).length,
  };
}

export async function each(threads: Twin[], step: (thread: Twin) => unknown): Promise<void> {
  await Promise.all(threads.map(async (thread) => step(thread)));
}
