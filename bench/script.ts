// What the harness and its agent agree on. The agent imports this, so it imports nothing.

/** What the agent does for one prompt. */
export interface Script {
  turn: number;
  thinkMs: number;
  tokens: number;
  /** Whether it asks for a permission before it answers. */
  asks: boolean;
}

/** What the agent tells the harness, as a line of JSON on a loopback socket. */
export interface Report {
  turn: number;
  event: 'prompted' | 'first-token' | 'cancelled' | 'approved' | 'ended';
  at: number;
  /** With `ended`: when each token was sent. */
  tokensAt?: number[];
}

export const TOKEN_EVERY_MS = 40;
/** About 300 characters. Some bridges hold text back until a paragraph ends. */
export const PARAGRAPH_TOKENS = 38;

/** Milliseconds on the system's monotonic clock, which all processes share. */
export const now = (): number => Number(process.hrtime.bigint()) / 1e6;

export function promptFor({ turn, thinkMs, tokens, asks }: Script): string {
  return `script ${turn} ${thinkMs} ${tokens} ${Number(asks)}`;
}

export function scriptsIn(text: string): RegExpExecArray[] {
  return [...text.matchAll(/script (\d+) (\d+) (\d+) ([01])/g)];
}

/** Takes the newest script, since a bridge may quote earlier messages. */
export function scriptIn(prompt: string): Script {
  const found = scriptsIn(prompt)
    .toSorted((a, b) => Number(a[1]) - Number(b[1]))
    .at(-1);
  if (!found) throw new Error(`No script in the prompt: ${prompt}`);
  const [turn = 0, thinkMs = 0, tokens = 0, asks] = found.slice(1).map(Number);
  return { turn, thinkMs, tokens, asks: asks === 1 };
}

const digits = (n: number): string => n.toString(36).padStart(3, '0');

/** Eight characters that name their turn and place, so that no placeholder can pass for one. */
export function token(turn: number, index: number): string {
  const gap = (index + 1) % PARAGRAPH_TOKENS === 0 ? '\n\n' : ' ';
  return `q${digits(turn)}${digits(index)}${gap}`;
}

export function tokensIn(text: string): { turn: number; index: number }[] {
  return [...text.matchAll(/\bq([\da-z]{3})([\da-z]{3})\b/g)].map(([, turn = '', index = '']) => ({
    turn: Number.parseInt(turn, 36),
    index: Number.parseInt(index, 36),
  }));
}
