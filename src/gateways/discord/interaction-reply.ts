import { InteractionResponseType, InteractionType, MessageFlags, Routes } from 'discord.js';
import type { APIInteraction, REST } from 'discord.js';
import type { Logger } from 'pino';
import type { Post } from '../../chat/post.ts';
import { toChatError } from './errors.ts';
import { renderPost } from './render.ts';

/**
 * The private answers to one command or click. Discord wants to hear within 3 s, so making one
 * acknowledges it. https://discord.com/developers/docs/interactions/receiving-and-responding
 */
export class InteractionReply {
  readonly #rest: REST;
  readonly #interaction: APIInteraction;
  #acknowledged: Promise<unknown>;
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
    this.#acknowledged = rest
      .post(Routes.interactionCallback(interaction.id, interaction.token), { body, auth: false })
      .catch((error: unknown) => this.#warn(error));
  }

  async respond(post: Post): Promise<void> {
    const { application_id, token } = this.#interaction;
    const body = renderPost(post);
    const replacesThinking = this.#thinking;
    this.#thinking = false;
    await this.#acknowledged;
    try {
      if (replacesThinking) {
        await this.#rest.patch(Routes.webhookMessage(application_id, token), { body, auth: false });
      } else {
        body.flags |= MessageFlags.Ephemeral;
        await this.#rest.post(Routes.webhook(application_id, token), { body, auth: false });
      }
    } catch (error) {
      // No cause is kept: it holds the address, with the interaction's token.
      throw Object.assign(toChatError(error), { cause: undefined });
    }
  }

  /** Takes "thinking…" away from a command that got no answer. */
  async finish(): Promise<void> {
    if (!this.#thinking) return;
    this.#thinking = false;
    const { application_id, token } = this.#interaction;
    this.#acknowledged = this.#acknowledged
      .then(() => this.#rest.delete(Routes.webhookMessage(application_id, token), { auth: false }))
      .catch((error: unknown) => this.#warn(error));
    await this.#acknowledged;
  }

  #warn(error: unknown): void {
    this.#log.warn(`Could not acknowledge a command or click. ${toChatError(error).message}`);
  }
}
