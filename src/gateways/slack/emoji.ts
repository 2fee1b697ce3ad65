import { ChatError } from '../../chat/chat.ts';
// Slack's name for each emoji, from the data set that it uses: https://github.com/iamcal/emoji-data
// (MIT, Cal Henderson). `node test/support/slack/emoji-table.ts` writes the file anew.
import EMOJIS from './emoji-names.json' with { type: 'json' };

const bare = (emoji: string): string => emoji.replace(/\ufe0f|(?<=.)\p{Emoji_Modifier}/gu, '');

const BY_NAME: ReadonlyMap<string, string> = new Map(Object.entries(EMOJIS));
const NAMES: ReadonlyMap<string, string> = new Map(
  BY_NAME.entries().map(([name, emoji]) => [bare(emoji), name]),
);

export function nameOf(emoji: string): string {
  const name = NAMES.get(bare(emoji));
  if (name) return name;
  throw new ChatError('rejected', `Slack has no emoji ${emoji}. Change it in [reactions.emojis].`);
}

export const emojiOf = (name: string): string | undefined => BY_NAME.get(name);
