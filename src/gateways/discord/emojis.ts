import { CDN, RequestMethod, Routes } from 'discord.js';
import type { APIApplicationEmoji } from 'discord.js';
import type { Logger } from 'pino';
import type { SectionRequest } from '../../chat/hub.ts';
import type { PacedApi } from './api.ts';
import { drawEmoji } from './artwork.ts';

/** Another process may have installed one meanwhile. */
const REREAD_MS = 600_000;

/**
 * The agents' emoji. They belong to the application, so they take no permission and none of a
 * server's slots. https://discord.com/developers/docs/resources/emoji#emoji-object-applicationowned-emoji
 */
export class Emojis {
  readonly #api: PacedApi;
  readonly #log: Logger;
  #known: APIApplicationEmoji[] = [];
  #readAt = -Infinity;

  constructor(api: PacedApi, log: Logger) {
    this.#api = api;
    this.#log = log;
  }

  /** Returns whether it had to be made. */
  async install({ name: agent, colour }: SectionRequest['agent']): Promise<boolean> {
    // A name is at most 32 letters, digits and underscores.
    const name = agent.replace(/\W/g, '_').slice(0, 22) + suffix(colour);
    await this.#read();
    if (this.#known.some((emoji) => emoji.name === name)) return false;
    const image = `data:image/png;base64,${(await drawEmoji(colour)).toString('base64')}`;
    const body = { name, image };
    const made = await this.#api.send<APIApplicationEmoji>(
      RequestMethod.Post,
      await this.#route(),
      body,
    );
    this.#known.push(made);
    return true;
  }

  /** The picture for a colour, as far as is known right now: no reply waits for a picture. */
  iconFor(colour: number): string | undefined {
    if (performance.now() - this.#readAt > REREAD_MS) {
      this.#read().catch((error: unknown) => this.#log.debug(`No emoji: ${String(error)}`));
    }
    const emoji = this.#known.find(({ name }) => name.endsWith(suffix(colour)));
    return emoji && new CDN().emoji(emoji.id, { extension: 'png' });
  }

  async #read(): Promise<void> {
    this.#readAt = performance.now();
    const list = await this.#api.get<{ items: APIApplicationEmoji[] }>(await this.#route());
    this.#known = list.items;
  }

  async #route(): Promise<`/${string}`> {
    return Routes.applicationEmojis(await this.#api.applicationId());
  }
}

function suffix(colour: number): string {
  return `_lt${colour.toString(16).padStart(6, '0')}`;
}
