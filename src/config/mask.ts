import { CONTEXT, ORDINARY_WORD, TOKEN, UNFINISHED_TOKEN } from './token-shapes.ts';

/** Hides secrets: the given values, and whatever has the shape of a well-known token. */
export interface Mask {
  text(text: string): string;
  /** For text that arrives in chunks. Its outputs, joined, equal `text` of the whole. */
  stream(): MaskStream;
}

export interface MaskStream {
  /** Returns all that is safe to show so far. Only what could be part of a secret is held back. */
  push(chunk: string): string;
  /** Ends the text, and returns what was held back. The stream can then take another text. */
  flush(): string;
  /** What is held back, unless it would give too much of a secret away. It stays held. */
  peek(): string | undefined;
}

const MASKED = '[masked]';
/** This much of a secret's start tells nobody anything. */
const HARMLESS_CHARS = 3;

/** One way to recognise secrets. */
interface Rule {
  secret: RegExp;
  /** Where, from `start` on, an unfinished secret may begin; else the length of the text. */
  findUnfinished(text: string, start: number): number;
  /** Whether a longer start of a secret is harmless too. */
  isHarmless(start: string): boolean;
}

export function createMask(secrets: Iterable<string>): Mask {
  // Values go first, so that a shape cannot match part of one and leave the rest showing.
  const values = byValue([...secrets].filter(Boolean));
  const shapes = byShape();
  return {
    text: (text) => text.replace(values.secret, MASKED).replace(shapes.secret, MASKED),
    stream: () => chain(streamOf(values), streamOf(shapes)),
  };
}

/** Passes text through one stream and then the other. */
export function chain(first: MaskStream, second: MaskStream): MaskStream {
  return {
    push: (chunk) => second.push(first.push(chunk)),
    flush: () => second.push(first.flush()) + second.flush(),
    peek() {
      const held = [second.peek(), first.peek()];
      return held.includes(undefined) ? undefined : held.join('');
    },
  };
}

function byValue(values: string[]): Rule {
  const longestFirst = values.toSorted((a, b) => b.length - a.length);
  const longest = longestFirst[0]?.length ?? 0;
  return {
    secret: new RegExp(longestFirst.map((value) => RegExp.escape(value)).join('|') || '(?!)', 'g'),
    findUnfinished(text, start) {
      for (let at = Math.max(start, text.length - longest); at < text.length; at++) {
        const end = text.slice(at);
        if (values.some((value) => value.length > end.length && value.startsWith(end))) return at;
      }
      return text.length;
    },
    // A password may begin with any word, so only one that begins all tokens of a kind is let out.
    isHarmless: (start) => 'github_pat_'.startsWith(start),
  };
}

function byShape(): Rule {
  const unfinished = new RegExp(UNFINISHED_TOKEN, 'g');
  return {
    secret: new RegExp(TOKEN, 'g'),
    findUnfinished: (text, start) => matchFrom(unfinished, text, start)?.index ?? text.length,
    isHarmless: (start) => ORDINARY_WORD.test(start),
  };
}

function matchFrom(pattern: RegExp, text: string, start: number): RegExpExecArray | null {
  pattern.lastIndex = start;
  return pattern.exec(text);
}

function streamOf(rule: Rule): MaskStream {
  /** The end of what was released, which only lookbehinds read. */
  let context = '';
  let held = '';

  function release(chunk: string, isLast: boolean): string {
    const text = context + held + chunk;
    let safe = '';
    let at = context.length;
    let holdFrom = isLast ? text.length : rule.findUnfinished(text, at);
    for (;;) {
      const secret = matchFrom(rule.secret, text, at);
      if (!secret || secret.index >= holdFrom) break;
      safe += text.slice(at, secret.index) + MASKED;
      at = secret.index + secret[0].length;
      if (at > holdFrom) holdFrom = rule.findUnfinished(text, at);
    }
    context = isLast ? '' : text.slice(Math.max(0, holdFrom - CONTEXT), holdFrom);
    held = text.slice(holdFrom);
    return safe + text.slice(at, holdFrom);
  }

  return {
    push: (chunk) => release(chunk, false),
    flush: () => release('', true),
    peek: () => (held.length <= HARMLESS_CHARS || rule.isHarmless(held) ? held : undefined),
  };
}
