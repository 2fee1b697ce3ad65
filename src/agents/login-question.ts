import { plainText } from './login-output.ts';

/** What a login command asks before it goes on. With no choices, the answer is typed. */
export interface Question {
  title: string;
  choices: string[];
}

/** An open prompt of https://github.com/bombshell-dev/clack, which OpenCode's login uses. */
const OPEN_PROMPT = /^◆ +(\S.*)\n+((?:│.*\n)*)└\s*$/;
const CHOICE = /^│ +[●○] (.+)/gm;
const DOWN = '\x1b[B';

/** The question with which this output ends, if it does. */
export function questionIn(output: string): Question | undefined {
  const text = plainText(output);
  const [, title, body = ''] = OPEN_PROMPT.exec(text.slice(text.lastIndexOf('◆'))) ?? [];
  if (!title) return undefined;
  return { title, choices: Array.from(body.matchAll(CHOICE), ([, label = '']) => label.trim()) };
}

/** The keys that move a menu's mark from its first choice to this one. */
export function keysTo(choice: number): string {
  return DOWN.repeat(choice);
}
