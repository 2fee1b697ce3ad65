import type { ChatEvent, MessageEvent } from '../chat/events.ts';
import { plain } from '../chat/post.ts';
import { typedCommand } from '../commands/catalog.ts';
import type { GatewayServices } from '../commands/command.ts';
import { LIMITS } from '../contracts/limits.ts';
import { closedBy, isForBot, refusedBy, startsUnasked, withHub } from './access.ts';
import { Actions } from './actions.ts';
import { about, audit, auditRefusal, respond } from './person-event.ts';
import { PromptRate } from './prompt-rate.ts';
import { Prompts } from './prompts.ts';

/** Decides what each event means, by the access rule, and hands it to Temporal. */
export class Router {
  readonly #parts: GatewayServices;
  readonly #prompts: Prompts;
  readonly #actions: Actions;
  readonly #rate = new PromptRate();
  readonly #onCommand: (event: MessageEvent) => void;

  constructor(parts: GatewayServices, onCommand: (event: MessageEvent) => void) {
    this.#onCommand = onCommand;
    this.#parts = parts;
    this.#prompts = new Prompts(parts);
    this.#actions = new Actions(parts, this.#rate);
  }

  /** Resolves once Temporal has the event, or it is known to need nothing more. */
  async route(event: ChatEvent): Promise<void> {
    const { access, projects, threads } = this.#parts;
    const origin = { eventId: event.id, at: event.at };
    switch (event.kind) {
      case 'message':
        return this.#message(event);
      case 'command':
        return this.#actions.slash(event);
      case 'click':
        return this.#actions.click(event);
      case 'revision': {
        const { thread, messageId, text } = event;
        if (closedBy(access, withHub(projects, thread))) return;
        await threads.tell(thread, { kind: 'revise', ...origin, messageId, text });
        return;
      }
      case 'deletion':
        await threads.tell(event.thread, { kind: 'deleted', ...origin });
    }
  }

  async #message(event: MessageEvent): Promise<void> {
    const { access, projects, log } = this.#parts;
    const isUnasked = startsUnasked(projects.in(event.thread.channelId), event);
    const meant = isUnasked ? 'yes' : isForBot(access, event);
    if (meant === 'no') return this.#overhear(event);

    const typed = typedCommand(event.text);
    const key = typed
      ? this.#actions.refusal(event, typed.command)
      : refusedBy(access, event.sender, withHub(projects, event.thread), 'prompter');
    if (key) {
      if (meant === 'yes') auditRefusal(event, key, log);
      if (meant === 'yes' && !isUnasked && !event.sender.isBot) this.#markRefused(event);
      return this.#overhear(event);
    }
    if (typed) {
      // With no mention, it may be for another bot, or in a thread that is not ours.
      const isOurs = meant === 'yes' || (await this.#overhearIn(event));
      if (!isOurs || (meant === 'if-sole-bot' && (await this.#prompts.hasOtherBot(event)))) return;
      await this.#actions.command(event, typed.command, typed.rest);
      return this.#onCommand(event);
    }

    const obstacle = this.#obstacle(event);
    if (obstacle === undefined) {
      // The thread's workflow writes the audit line, since only it can tell a repeat.
      const isOurs = await this.#prompts.deliver(event, meant);
      if (isOurs) log.debug(about(event), 'Passed a prompt on');
    } else if (meant === 'yes' || (await this.#overhearIn(event))) {
      audit(event, 'refusal', obstacle || 'Too many prompts', log);
      this.#markRefused(event);
      if (obstacle) respond(event, plain(obstacle), log);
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
    const { access, projects } = this.#parts;
    const matters = event.sender.isBot || access.allow_bot_messages !== 'off';
    if (!matters || event.opensThread || closedBy(access, withHub(projects, event.thread))) return;
    await this.#overhearIn(event);
  }

  /** Returns whether the thread is ours. */
  #overhearIn({ id, at, sender: { isBot }, thread }: MessageEvent): Promise<boolean> {
    const eventId = `${id}:overheard`;
    return this.#parts.threads.tell(thread, { kind: 'overheard', eventId, at, isBot });
  }

  #markRefused(event: MessageEvent): void {
    const { chat, log } = this.#parts;
    chat
      .react(event.message, '🚫')
      .catch((error: unknown) => log.warn({ err: error, ...about(event) }, 'No 🚫 shown'));
  }
}
