import { toString } from 'mdast-util-to-string';
import { fromMarkdown } from 'mdast-util-from-markdown';
import type { Prompt } from '../contracts/turn.ts';
import { clip } from '../reply/fit.ts';

const NAME_CHARACTERS = 60;
/** Codex and Copilot repeat the prompt, tags and all, and OpenCode starts with a placeholder. */
const NO_TITLE = /^(<[a-z_]+>|New session - )/;

/** A thread's name: the agent's title for the session, else the start of its answer. */
export function nameFrom(
  title: string | undefined,
  answer: string,
  prompts: Prompt[],
): string | undefined {
  const isOwn =
    title && !NO_TITLE.test(title) && !prompts.some(({ text }) => text.startsWith(title));
  const words = isOwn ? title : toString(fromMarkdown(answer).children[0]);
  const name = words.replaceAll(/\s+/g, ' ').trim().toWellFormed();
  return clip(name, ({ length }) => length <= NAME_CHARACTERS) || undefined;
}
