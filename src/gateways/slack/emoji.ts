import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { ChatError } from '../../chat/chat.ts';

interface Entry {
  /** Code points in hex, joined by dashes. */
  unified: string;
  short_name: string;
  short_names: string[];
}

const PRESENTATION_AND_TONE = /\ufe0f|(?<=.)\p{Emoji_Modifier}/gu;

/** Slack's names for emojis, from the data set that it uses: https://github.com/iamcal/emoji-data */
export class EmojiNames {
  readonly #names = new Map<string, string>();
  readonly #emojis = new Map<string, string>();

  constructor() {
    // Read, not imported, so that the megabyte of fields that we do not use is freed.
    const path = createRequire(import.meta.url).resolve('emoji-datasource');
    const entries: Entry[] = JSON.parse(readFileSync(path, 'utf8'));
    for (const { unified, short_name, short_names } of entries) {
      const emoji = String.fromCodePoint(...unified.split('-').map((hex) => parseInt(hex, 16)));
      this.#names.set(emoji.replace(PRESENTATION_AND_TONE, ''), short_name);
      for (const name of short_names) this.#emojis.set(name, emoji);
    }
  }

  nameOf(emoji: string): string {
    const name = this.#names.get(emoji.replace(PRESENTATION_AND_TONE, ''));
    if (name) return name;
    throw new ChatError(
      'rejected',
      `Slack has no emoji ${emoji}. Change it in [reactions.emojis].`,
    );
  }

  emojiOf(name: string): string | undefined {
    return this.#emojis.get(name);
  }
}
