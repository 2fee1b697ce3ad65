/** Literal text, or a run of characters: their class, and the least and most there can be. */
type Part = string | [characters: string, least: number, most: number];

interface Shape {
  /** What must, or must not, come before the token. A lookbehind of `CONTEXT` at most. */
  after: string;
  parts: Part[];
  /** A lookahead that tells a token from a name in code. It may not see past the token's end. */
  provided?: string;
}

/** How many earlier characters a shape may look at. */
export const CONTEXT = 16;

// In a JSON log line, a token at the start of a line follows the letter of a \n.
const WORD_START = String.raw`(?:(?<![A-Za-z0-9-])|(?<=\\[nrt]))`;
const BASE64URL = String.raw`[\w-]`;
const BEARER = String.raw`[\w.~+/=-]`;

/** Every run is bounded, which bounds the work per character and what a stream holds back. */
const SHAPES: Shape[] = [
  // https://docs.slack.dev/authentication/tokens
  { after: WORD_START, parts: ['xox', ['[a-z]', 1, 1], '-', ['\\d', 1, 1], [BASE64URL, 6, 255]] },
  { after: WORD_START, parts: ['xapp-', ['\\d', 1, 1], [BASE64URL, 6, 255]] },
  // Discord: the bot's id in base64, a time, and a signature.
  {
    after: WORD_START,
    parts: [
      ['[MNO]', 1, 1],
      ['[DTjz]', 1, 1],
      [BASE64URL, 21, 26],
      '.',
      [BASE64URL, 6, 7],
      '.',
      [BASE64URL, 27, 64],
    ],
  },
  // OpenAI, Anthropic and others; but "sk-" also starts CSS classes.
  { after: WORD_START, parts: ['sk-', [BASE64URL, 20, 255]], provided: isRandom(BASE64URL, 258) },
  // https://docs.github.com/en/authentication/keeping-your-account-and-data-secure/about-authentication-to-github#githubs-token-formats
  { after: WORD_START, parts: ['gh', ['[pousr]', 1, 1], '_', ['[A-Za-z0-9]', 20, 255]] },
  { after: WORD_START, parts: ['github_pat_', ['\\d', 1, 1], ['\\w', 20, 255]] },
  {
    after: '(?<=(?:[Bb]earer|BEARER) {1,4})',
    parts: [[BEARER, 12, 4096]],
    provided: isRandom(BEARER, 4096),
  },
];

/** Within the first `most` characters: a digit, or more letters in a row than a word has. */
function isRandom(characters: string, most: number): string {
  return `(?=${characters}{0,${most - 1}}?\\d|${characters}{0,${most - 20}}?[A-Za-z]{20})`;
}

function whole(part: Part): string {
  return typeof part === 'string' ? RegExp.escape(part) : `${part[0]}{${part[1]},${part[2]}}`;
}

/** The part, or as much of it as has arrived when the text ends. */
function soFar(part: Part): string {
  return typeof part === 'string'
    ? part
        .split('')
        .map((character) => `(?:${RegExp.escape(character)}|$)`)
        .join('')
    : `(?:${whole(part)}|${part[0]}{0,${part[2]}}$)`;
}

/** Regular expression source for a well-known token. */
export const TOKEN = SHAPES.map(
  ({ after, parts, provided = '' }) => after + provided + parts.map(whole).join(''),
).join('|');

/** Regular expression source for an end of text that more text could turn into a longer token. */
export const UNFINISHED_TOKEN = SHAPES.map(
  ({ after, parts }) => `${after}${parts.map(soFar).join('')}$`,
).join('|');

/** What begins like a token but reads as a word: "github", "OTHER", or "tokens." after "Bearer". */
export const ORDINARY_WORD = /^(sk-)?([A-Za-z][a-z_-]{0,14}|[A-Z_]{1,15})\.?$/;
