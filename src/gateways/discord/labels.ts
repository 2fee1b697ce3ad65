import { shorten } from '../../chat/shorten.ts';

/** Text for a one-line field, cut between graphemes to at most `max` UTF-16 units. */
export function label(text: string, max: number): string {
  return shorten(text.replace(/[\s\p{Cc}]+/gu, ' ').trim(), max).toWellFormed();
}
