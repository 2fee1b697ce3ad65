import { InteractionResponseType, InteractionType, MessageFlags, Routes } from 'discord.js';
import type { APIInteraction, APIModalInteractionResponseCallbackData, REST } from 'discord.js';
import type { Logger } from 'pino';
import type { ResponseExtras } from '../../chat/events.ts';
import type { Post } from '../../chat/post.ts';
import { sendAnswer, type Send } from './answer.ts';
import { toChatError } from './errors.ts';

/**
 * The private answers to one command or click. Discord wants to hear within 3 s, so making one
 * acknowledges it. https://discord.com/developers/docs/interactions/receiving-and-responding
 */
export class InteractionReply {
  readonly #rest: REST;
  readonly #interaction: APIInteraction;
  /** Ends with the last call in line, so that answers keep their order. */
  #line: Promise<unknown>;
  readonly #log: Logger;
  /** A command shows "thinking…" until it is answered. A click shows nothing. */
  #thinking: boolean;

  constructor(rest: REST, interaction: APIInteraction, log: Logger) {
    this.#rest = rest;
    this.#interaction = interaction;
    this.#log = log;
    this.#thinking = interaction.type === InteractionType.ApplicationCommand;
    const body = this.#thinking
      ? {
          type: InteractionResponseType.DeferredChannelMessageWithSource,
          data: { flags: MessageFlags.Ephemeral },
        }
      : { type: InteractionResponseType.DeferredMessageUpdate };
    this.#line = acknowledge(rest, interaction, body, log);
  }

  respond(post: Post, { file, replace = false }: ResponseExtras = {}): Promise<void> {
    const { application_id, token, message } = this.#interaction;
    // An answer is private, so it never takes the place of a message that others can see.
    let replacing = replace && ((message?.flags ?? 0) & MessageFlags.Ephemeral) !== 0;
    const send: Send = async (body, files) => {
      if (this.#thinking || replacing) {
        await this.#rest.patch(Routes.webhookMessage(application_id, token), {
          body,
          files,
          auth: false,
        });
        this.#thinking = replacing = false;
      } else {
        body.flags |= MessageFlags.Ephemeral;
        await this.#rest.post(Routes.webhook(application_id, token), { body, files, auth: false });
      }
    };
    return this.#inLine(() => sendAnswer(send, post, file));
  }

  /** Takes "thinking…" away from a command that got no answer. */
  finish(): Promise<void> {
    const { application_id, token } = this.#interaction;
    return this.#inLine(async () => {
      if (!this.#thinking) return;
      this.#thinking = false;
      await this.#rest
        .delete(Routes.webhookMessage(application_id, token), { auth: false })
        .catch((error: unknown) => warn(this.#log, error));
    });
  }

  #inLine(step: () => Promise<void>): Promise<void> {
    const done = this.#line.then(step);
    this.#line = Promise.allSettled([done]);
    return done;
  }
}

/** A form can only be the first answer to a click, so it cannot wait for the inbox. */
export function openForm(
  rest: REST,
  click: APIInteraction,
  form: APIModalInteractionResponseCallbackData,
  log: Logger,
): Promise<unknown> {
  return acknowledge(rest, click, { type: InteractionResponseType.Modal, data: form }, log);
}

function acknowledge(
  rest: REST,
  { id, token }: APIInteraction,
  body: object,
  log: Logger,
): Promise<unknown> {
  return rest
    .post(Routes.interactionCallback(id, token), { body, auth: false })
    .catch((error: unknown) => warn(log, error));
}

function warn(log: Logger, error: unknown): void {
  log.warn(`Could not acknowledge a command or click. ${toChatError(error).message}`);
}
