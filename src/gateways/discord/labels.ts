/** Text for a one-line field, cut between graphemes to at most `max` UTF-16 units. */
export function label(text: string, max: number): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  if (line.length <= max) return line.toWellFormed();
  const end = new Intl.Segmenter().segment(line.slice(0, max + 1)).containing(max - 1)?.index;
  return `${line.slice(0, end).trimEnd().toWellFormed()}…`;
}
