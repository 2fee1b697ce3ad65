export type Fits = (text: string) => boolean;

const graphemes = new Intl.Segmenter();

/** The length of the longest start of `text` that fits, or 0. */
export function fittingLength(text: string, fits: Fits): number {
  let low = 0;
  let high = text.length;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(text.slice(0, middle))) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The last place at or before `offset` that is between two characters as a reader sees them. */
export function graphemeStart(text: string, offset: number): number {
  return graphemes.segment(text).containing(offset)?.index ?? text.length;
}

/** `text` if it fits, else as much of it as fits before `mark`. */
export function clip(text: string, fits: Fits, mark = '…'): string {
  if (fits(text)) return text;
  const length = fittingLength(text, (start) => fits(start + mark));
  return text.slice(0, graphemeStart(text, length)) + mark;
}
