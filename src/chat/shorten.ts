const TITLE_CHARACTERS = 60;

/** A thread's title, from its first prompt. */
export function titleFrom(text: string): string {
  return shorten(text.replaceAll(/\s+/g, ' ').trim(), TITLE_CHARACTERS) || 'New conversation';
}

/** At most `length` UTF-16 units, cut between two characters as a reader sees them. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  const start = text.slice(0, length + 1);
  const cut = new Intl.Segmenter().segment(start).containing(length - 1)?.index;
  return `${start.slice(0, cut).trimEnd().toWellFormed()}…`;
}
