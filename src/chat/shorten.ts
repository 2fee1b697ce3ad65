const TITLE_CHARACTERS = 60;

/** A thread's title, from its first prompt. */
export function titleFrom(text: string): string {
  return shorten(text.replaceAll(/\s+/g, ' ').trim(), TITLE_CHARACTERS) || 'New conversation';
}

/** At most `length` UTF-16 units, cut between two characters as a reader sees them. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  const cut = new Intl.Segmenter().segment(text).containing(length - 1)?.index;
  return `${text.slice(0, cut).trimEnd()}…`;
}
