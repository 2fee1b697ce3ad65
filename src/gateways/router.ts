import type { Logger } from 'pino';
import type { ChatEvent, ClickEvent, CommandEvent, MessageEvent } from '../chat/events.ts';
import type { ThreadRef } from '../chat/places.ts';
import { plain, type Post } from '../chat/post.ts';
import { buttonAction, COMMANDS, findCommand, typedCommand } from '../commands/catalog.ts';
import type { Action } from '../commands/command.ts';
import type { AccessSettings } from '../config/settings.ts';
import { threadKey } from '../contracts/ids.ts';
import { LIMITS } from '../contracts/limits.ts';
import { closedBy, isForBot, refusedBy, type Place } from './access.ts';
import { PromptRate } from './prompt-rate.ts';
import { Prompts, type PromptsParts } from './prompts.ts';

type PersonEvent = MessageEvent | CommandEvent | ClickEvent;

export interface RouterParts extends PromptsParts {
  platform: string;
  access: AccessSettings;
  log: Logger;
}

/** Decides what each event means, by the access rule, and hands it to Temporal. */
export class Router {
  readonly #parts: RouterParts;
  readonly #prompts: Prompts;
  readonly #rate = new PromptRate();

  constructor(parts: RouterParts) {
    this.#parts = parts;
    this.#prompts = new Prompts(parts);
  }

  /** Resolves once Temporal has the event, or it is known to need nothing more. */
  async route(event: ChatEvent): Promise<void> {
    const { access, threads } = this.#parts;
    const origin = { eventId: event.id, at: event.at };
    switch (event.kind) {
      case 'message':
        return this.#message(event);
      case 'command': {
        const command = findCommand(event.name);
        if (command) return this.#act(event, command, `/${command.name}`, event.thread);
        const names = COMMANDS.map(({ name }) => name).join(', ');
        return this.#respond(event, plain(`The commands are: ${names}.`));
      }
      case 'click': {
        const action = buttonAction(event.buttonId);
        if (action) return this.#act(event, action, event.buttonId, event.thread);
        return this.#respond(event, plain('That button no longer does anything.'));
      }
      case 'revision': {
        const { thread, messageId, text } = event;
        if (closedBy(access, thread)) return;
        await threads.tell(thread, { kind: 'revise', ...origin, messageId, text });
        return;
      }
      case 'deletion':
        await threads.tell(event.thread, { kind: 'deleted', ...origin });
    }
  }

  async #message(event: MessageEvent): Promise<void> {
    const { access, chat } = this.#parts;
    const { sender, thread } = event;
    const meant = isForBot(access, event);
    if (meant === 'no') return this.#overhear(event);

    const command = typedCommand(event.text);
    const key = refusedBy(access, sender, thread, command?.role ?? 'prompter');
    if (key) {
      if (meant === 'yes') this.#audit(event, 'refusal', this.#refusal(key));
      if (meant === 'yes' && !sender.isBot) this.#aside(chat.react(event.message, '🚫'));
      return this.#overhear(event);
    }
    if (command) {
      // With no mention, it may be for another bot, or in a thread that is not ours.
      const isOurs = meant === 'yes' || (await this.#overhearIn(event));
      if (!isOurs || (meant === 'if-sole-bot' && (await this.#prompts.hasOtherBot(event)))) return;
      return this.#act(event, command, `/${command.name}`, event.opensThread ? undefined : thread);
    }

    const obstacle = this.#obstacle(event);
    if (obstacle === undefined) {
      if (await this.#prompts.deliver(event, meant)) this.#audit(event, 'prompt', 'Prompt');
    } else if (meant === 'yes' || (await this.#overhearIn(event))) {
      this.#audit(event, 'refusal', obstacle || 'Too many prompts');
      this.#aside(chat.react(event.message, '🚫'));
      if (obstacle && !sender.isBot) this.#respond(event, plain(obstacle));
    }
  }

  /** Why a prompt from an allowed sender cannot be taken. Empty if that has just been said. */
  #obstacle({ obstacle, text, sender, at }: MessageEvent): string | undefined {
    if (obstacle) return obstacle;
    if (text.length > LIMITS.promptCharacters) {
      return `That message was not taken: it is over ${LIMITS.promptCharacters} characters. Please send a shorter one.`;
    }
    const rate = this.#rate.count(sender.id, at);
    if (rate === 'fine') return undefined;
    if (rate === 'excess') return '';
    return `That message was not taken: the limit is ${LIMITS.promptsPerUserPerMinute} a minute. Send again, in a minute, those marked 🚫.`;
  }

  /** A thread must know when another bot has spoken, and when a person has after bots. */
  async #overhear(event: MessageEvent): Promise<void> {
    const { access } = this.#parts;
    const matters = event.sender.isBot || access.allow_bot_messages !== 'off';
    if (matters && !event.opensThread && !closedBy(access, event.thread))
      await this.#overhearIn(event);
  }

  /** Returns whether the thread is ours. */
  #overhearIn({ id, at, sender, thread }: MessageEvent): Promise<boolean> {
    const eventId = `${id}:overheard`;
    return this.#parts.threads.tell(thread, {
      kind: 'overheard',
      eventId,
      at,
      isBot: sender.isBot,
    });
  }

  async #act(event: PersonEvent, action: Action, name: string, thread?: ThreadRef): Promise<void> {
    const { access, threads } = this.#parts;
    const { id, at, sender } = event;
    const place: Place = event.kind === 'command' ? event : event.thread;
    const key = refusedBy(access, sender, place, action.role);
    if (key) {
      this.#audit(event, 'refusal', this.#refusal(key));
      return this.#respond(event, plain('You are not allowed to do that here.'));
    }
    this.#audit(event, 'command', name);
    const answer = await action.run({ eventId: id, at, sender, thread, threads });
    if (answer && !sender.isBot) this.#respond(event, answer);
  }

  #refusal(key: string): string {
    return `Refused. [${this.#parts.platform}] ${key} would let this in.`;
  }

  #audit(event: PersonEvent, audit: string, message: string): void {
    const { id, sender, thread } = event;
    const channel = event.kind === 'command' ? event.channelId : event.thread.channelId;
    const line = { audit, event: id, user: sender.id, name: sender.name, channel };
    this.#parts.log.info({ ...line, thread: thread && threadKey(thread) }, message);
  }

  #respond(event: PersonEvent, post: Post): void {
    this.#aside(event.respond(post));
  }

  /** The thread's next event does not wait for this. */
  #aside(write: Promise<void>): void {
    write.catch((error: unknown) =>
      this.#parts.log.warn({ err: error }, 'Could not answer in chat'),
    );
  }
}
