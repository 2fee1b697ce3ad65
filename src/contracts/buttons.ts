/**
 * A button's id is a verb and the words that it acts on, such as a turn or a question, so that a
 * late click can never hit another. No word may hold a space.
 */
export function buttonId(verb: string, ...words: string[]): string {
  return [verb, ...words].join(' ');
}

export function buttonWords(id: string): string[] {
  return id.split(' ');
}
