import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { z } from 'zod';
import { Budget } from '../../chat/budget.ts';
import type { Sender } from '../../chat/events.ts';
import { persist } from '../../chat/persist.ts';
import type { Mention, Person, ThreadRef } from '../../chat/places.ts';
import type { SlackApi } from './api.ts';
import { channelRef } from './ids.ts';
import { mentionsIn, toPlainText } from './markup.ts';
import type { Message } from './message.ts';

const CACHE = { max: 5000, ttl: 10 * 60_000 };
const PATIENCE_MS = 5000;
/** Mere names get a part of what Slack allows, so that many of them never hold up a sender. */
const NAME_LIMIT = { limit: 30, perMs: 60_000, reserve: 0 };
const MAX_WARMED = 50;

const UserInfo = z.object({
  user: z.object({
    name: z.string().optional(),
    team_id: z.string().optional(),
    is_bot: z.boolean().default(false),
    is_restricted: z.boolean().optional(),
    is_ultra_restricted: z.boolean().optional(),
    is_stranger: z.boolean().optional(),
    profile: z
      .object({ display_name: z.string().optional(), real_name: z.string().optional() })
      .optional(),
  }),
});

const Opened = z.object({ channel: z.object({ id: z.string() }) });

export async function openDirect(api: SlackApi, userId: string): Promise<ThreadRef> {
  const opened = await api.call('conversations.open', { id: userId }, { users: userId });
  return channelRef(Opened.parse(opened).channel.id);
}

export interface Member {
  sender: Sender;
  teamId?: string;
}

/** Who is behind an id. Someone whom Slack does not vouch for counts as an outsider. */
export class People {
  readonly #api: SlackApi;
  readonly #listed: ReadonlySet<string>;
  readonly #log: Logger;
  readonly #closed = new AbortController();
  readonly #names = new Budget(NAME_LIMIT);
  readonly #cache = new LRUCache<string, Member>({
    ...CACHE,
    ignoreFetchAbort: true,
    fetchMethod: (id) => this.#lookUp(id),
  });

  /** `listed` are let in by name, so an old answer about them is safe, and they never wait. */
  constructor(api: SlackApi, listed: string[], log: Logger) {
    this.#api = api;
    this.#listed = new Set(listed);
    this.#log = log;
  }

  async warm(): Promise<void> {
    const ids = [...this.#listed].slice(0, MAX_WARMED);
    await Promise.all(ids.map((id) => this.member(id)));
  }

  async member(id: string): Promise<Member> {
    try {
      return await this.#cache.forceFetch(id, { allowStale: this.#listed.has(id) });
    } catch (err) {
      this.#log.warn(
        { err, user: id },
        'Could not look up a Slack user, who counts as an outsider',
      );
      return { sender: { id, name: id, displayName: id, isBot: false, isOutsider: true } };
    }
  }

  /** An outage must not make a member an outsider, whose message would be refused for good. */
  async senderOf(message: Message): Promise<Member> {
    const { user } = message;
    while (user && !this.#listed.has(user)) {
      this.#closed.signal.throwIfAborted();
      const [answer] = await Promise.allSettled([this.#cache.fetch(user)]);
      if (answer.status === 'fulfilled' || !(answer.reason instanceof DOMException)) break;
    }
    return this.#authorOf(message);
  }

  /** Ends the waiting of `senderOf`. */
  close(): void {
    this.#closed.abort();
  }

  async #authorOf({ user, bot_id, bot_profile, username }: Message): Promise<Member> {
    if (user) {
      const member = await this.member(user);
      return bot_id ? { ...member, sender: { ...member.sender, isBot: true } } : member;
    }
    // A webhook has no user to look up.
    const id = bot_id ?? 'unknown';
    const name = bot_profile?.name ?? username ?? id;
    return { sender: { id, name, displayName: name, isBot: true, isOutsider: true } };
  }

  /** An author whose name would have to be waited for goes by their id. */
  async pastAuthorOf(message: Message): Promise<Person> {
    const { user: id, bot_id } = message;
    if (id && !this.#canName(id)) return { id, name: id, displayName: id, isBot: Boolean(bot_id) };
    const { isOutsider: _, ...person } = (await this.#authorOf(message)).sender;
    return person;
  }

  /** Slack's markup as plain text, and everyone that it mentions. */
  async read(markup: string): Promise<{ text: string; mentions: Mention[] }> {
    const named = async (mention: Mention): Promise<Mention> =>
      mention.kind === 'user' && this.#canName(mention.id)
        ? { ...mention, name: (await this.member(mention.id)).sender.displayName }
        : mention;
    const mentions = await Promise.all(mentionsIn(markup).map(named));
    const names = new Map(mentions.map(({ id, name }) => [id, name]));
    return { text: toPlainText(markup, names), mentions };
  }

  #canName(id: string): boolean {
    return this.#cache.has(id) || this.#names.tryTake();
  }

  async #lookUp(id: string): Promise<Member> {
    const [bot, info] = await persist(
      () => Promise.all([this.#api.identity(), this.#api.call('users.info', { id }, { user: id })]),
      // Either gives up with a DOMException, unlike any answer from Slack.
      AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), this.#closed.signal]),
    );
    const { user } = UserInfo.parse(info);
    const name = user.name ?? id;
    const isGuest = user.is_restricted || user.is_ultra_restricted || user.is_stranger;
    const sender = {
      id,
      name,
      displayName: user.profile?.display_name || user.profile?.real_name || name,
      isBot: user.is_bot,
      isOutsider: isGuest || user.team_id !== bot.team_id,
    };
    return { sender, teamId: user.team_id };
  }
}
