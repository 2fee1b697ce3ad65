// What the wizard and the doctor ask of a platform. None of it opens a socket, so a longthread that
// is running loses no event to it.
import type { Logger } from 'pino';
import type { z } from 'zod';
import type { Presence } from '../chat/listener.ts';
import { keyName, type Table } from '../config/document.ts';
import { SetupError } from '../config/setup-error.ts';

/** A channel or a person. Its label is other people's text. */
export interface Entry {
  id: string;
  label: string;
}

export interface Token {
  /** Its key in the platform's section. */
  key: string;
  /** The variable of `.env` that holds it. */
  variable: string;
  label: string;
}

/** One platform, as seen with one set of tokens. A `SetupError` says what is wrong, and the fix. */
export interface Directory extends AsyncDisposable {
  /** Says whose token it is. */
  checkToken(key: string): Promise<string>;
  /** Checks intents or scopes. Returns what the bot can do without. */
  checkApp(): Promise<string[]>;
  /** How to let the bot in. */
  invitation(withHub: boolean): Promise<string>;
  channels(): Promise<Entry[]>;
  /** Those who are likely to use the bot in these channels. */
  people(channelIds: string[]): Promise<Entry[]>;
  /** Only where `people` cannot list everyone. */
  findPeople?(name: string): Promise<Entry[]>;
  /** Its warnings are what would keep the bot from answering in an allowed channel. */
  presence(): Promise<Presence>;
}

export interface Guide {
  tokens: Token[];
  /** Asked before the invitation, where the project hub needs more rights. */
  hubQuestion?: string;
  /** How to make the app. */
  steps(): Promise<string[]>;
  /** Takes the platform's section, with its variables expanded. */
  open(section: Table, log: Logger): Directory;
}

export function parseSection<T>(name: string, schema: z.ZodType<T>, section: Table): T {
  const { data, error } = schema.safeParse(section);
  if (!error) return data;
  const mistakes = error.issues.map(
    ({ path, message }) => `${keyName([name, ...path])} ${message}`,
  );
  throw new SetupError(mistakes.join('\n'));
}
