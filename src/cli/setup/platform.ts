import { setTimeout as sleep } from 'node:timers/promises';
import * as clack from '@clack/prompts';
import type { Logger } from 'pino';
import type { Table } from '../../config/document.ts';
import { createMask } from '../../config/mask.ts';
import { SetupError } from '../../config/setup-error.ts';
import type { Directory, Entry, Guide, Token } from '../../gateways/directory.ts';
import { answer, confirm, pickFrom, printable, working } from './ask.ts';
import type { Draft } from './draft.ts';

const POLL_MS = 2_000;
const TOKEN_SHAPE = /^[\w.-]+$/;

/** Takes one platform from no app at all to a section with working tokens and both lists. */
export class PlatformSetup {
  readonly #name: string;
  readonly #guide: Guide;
  readonly #draft: Draft;
  readonly #log: Logger;
  readonly #tokens: Record<string, string> = {};
  #hasShownSteps = false;

  constructor(name: string, guide: Guide, draft: Draft, log: Logger) {
    this.#name = name;
    this.#guide = guide;
    this.#draft = draft;
    this.#log = log;
  }

  async run(): Promise<void> {
    for (const token of this.#guide.tokens) await this.#askToken(token);
    await using directory = this.#open();
    const warnings = await this.#insist('Checking the app', () => directory.checkApp());
    for (const warning of warnings) clack.log.warn(warning);

    const { hubQuestion } = this.#guide;
    const withHub = hubQuestion ? await confirm(hubQuestion, false) : false;
    const invitation = await this.#insist('Asking for the bot', () =>
      directory.invitation(withHub),
    );
    clack.log.step(printable(invitation));
    const channels = await this.#insist('Waiting for the bot to join', async () => {
      for (; ; await sleep(POLL_MS)) {
        const found = await directory.channels();
        if (found.length > 0) return found;
      }
    });

    const question = 'In which channels may it be used? Tick none for all of them.';
    const before = this.#listed('allowed_channels');
    const ids = await pickFrom(question, [...unnamed(before), ...channels], before);
    this.#allow('allowed_channels', 'allow_all_channels', ids);
    this.#allow('allowed_users', 'allow_all_users', await this.#askPeople(directory, ids));
  }

  async #askToken({ key, variable: usual, label }: Token): Promise<void> {
    const written = this.#draft.get([this.#name, key]);
    const variable = typeof written === 'string' ? /^\$\{(\w+)\}$/.exec(written)?.[1] : undefined;
    const name = variable ?? usual;
    const reference = `\${${name}}`;
    const known = this.#draft.expand(written || reference);
    if (typeof known === 'string' && known && (await this.#works(key, known.trim()))) {
      if (await confirm(`Keep this ${label}?`, true)) {
        return this.#draft.set([this.#name, key], written || reference);
      }
    }

    await this.#showSteps();
    let pasted: string;
    do {
      const prompt = clack.password({
        message: `Paste the ${label}`,
        clearOnError: true,
        validate: (value = '') =>
          TOKEN_SHAPE.test(value.trim()) ? undefined : 'Paste the token alone, with no quotes.',
      });
      pasted = (await answer(prompt)).trim();
    } while (!(await this.#works(key, pasted)));
    this.#draft.set([this.#name, key], reference);
    this.#draft.setVariable(name, pasted);
    if ((process.env[name] ?? pasted) !== pasted) {
      clack.log.warn(`Your shell sets ${name} too, and that wins over .env. Unset it.`);
    }
  }

  async #showSteps(): Promise<void> {
    if (this.#hasShownSteps) return;
    this.#hasShownSteps = true;
    const steps = await this.#guide.steps();
    // Not in a box, which would break a long link over several lines.
    clack.log.message(steps.map((step, index) => `${index + 1}. ${step}`).join('\n'));
  }

  async #works(key: string, token: string): Promise<boolean> {
    this.#tokens[key] = token;
    try {
      await using directory = this.#open();
      const whose = await working('Checking the token', () => directory.checkToken(key));
      clack.log.success(printable(whose));
      return true;
    } catch (error) {
      this.#report(error);
      return false;
    }
  }

  async #askPeople(directory: Directory, channelIds: string[]): Promise<string[]> {
    let ticked = this.#listed('allowed_users');
    const likely = await this.#insist('Looking for people', () => directory.people(channelIds));
    const people = [...unnamed(ticked), ...likely];
    const findPeople = directory.findPeople?.bind(directory);
    for (;;) {
      const question = 'Who may use it? They can run commands on this machine.';
      ticked = await pickFrom(question, people, ticked);
      const message = 'Is someone missing? Type the start of their name, or just press Enter.';
      const name = findPeople && (await answer(clack.text({ message }))).trim();
      if (name) {
        const found = await this.#insist('Searching', () => findPeople(name));
        if (found.length === 0) clack.log.warn('Nobody in the server has such a name.');
        people.push(...found);
      } else if (ticked.length > 0) return ticked;
      else clack.log.warn('Tick at least one person, with Tab.');
    }
  }

  /** Runs `work` again after each problem, once the user says that it is mended. */
  async #insist<T>(message: string, work: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await working(message, work);
      } catch (error) {
        this.#report(error);
        if (await confirm('Try again?', true)) continue;
        throw new SetupError('Stopped. No settings were changed.');
      }
    }
  }

  #report(error: unknown): void {
    if (!(error instanceof SetupError)) throw error;
    clack.log.error(printable(createMask(Object.values(this.#tokens)).text(error.message)));
  }

  /** Sees every channel. A token that has not been asked for yet is not used yet either. */
  #open(): Directory {
    const section: Table = { allow_all_channels: true, allow_all_users: true };
    for (const { key } of this.#guide.tokens) section[key] = this.#tokens[key] ?? 'unknown';
    for (const key of ['api_url', 'allow_dm']) {
      section[key] = this.#draft.expand(this.#draft.get([this.#name, key]));
    }
    return this.#guide.open(section, this.#log);
  }

  #listed(key: string): string[] {
    return [this.#draft.get([this.#name, key]) ?? []].flat().map(String).filter(Boolean);
  }

  #allow(list: string, all: string, ids: string[]): void {
    if (new Set(ids).symmetricDifference(new Set(this.#listed(list))).size === 0) return;
    this.#draft.set([this.#name, list], ids);
    // It would now contradict its list.
    this.#draft.set([this.#name, all], undefined);
  }
}

/** What is listed already stays on offer, even if the platform does not show it. */
function unnamed(ids: string[]): Entry[] {
  return ids.map((id) => ({ id, label: id }));
}
