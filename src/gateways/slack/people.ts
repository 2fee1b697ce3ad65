import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { z } from 'zod';
import { Budget } from '../../chat/budget.ts';
import type { Sender } from '../../chat/events.ts';
import { persist } from '../../chat/persist.ts';
import type { SlackApi } from './api.ts';
import { mentionedIn, toPlainText } from './markup.ts';
import type { Message } from './message.ts';

const CACHE = { max: 5000, ttl: 10 * 60_000 };
const PATIENCE_MS = 5000;
/** Mentions get a part of what Slack allows, so that many of them never hold up a sender. */
const MENTION_LIMIT = { limit: 30, perMs: 60_000, reserve: 0 };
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

export interface Member {
  sender: Sender;
  teamId?: string;
}

/** Who is behind an id. Someone whom Slack does not vouch for counts as an outsider. */
export class People {
  readonly #api: SlackApi;
  readonly #listed: ReadonlySet<string>;
  readonly #log: Logger;
  readonly #mentions = new Budget(MENTION_LIMIT);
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

  async authorOf({ user, bot_id, bot_profile, username }: Message): Promise<Member> {
    if (user) {
      const member = await this.member(user);
      return bot_id ? { ...member, sender: { ...member.sender, isBot: true } } : member;
    }
    // A webhook has no user to look up.
    const id = bot_id ?? 'unknown';
    const name = bot_profile?.name ?? username ?? id;
    return { sender: { id, name, displayName: name, isBot: true, isOutsider: true } };
  }

  async plainText(markup: string): Promise<string> {
    const ids = mentionedIn(markup).filter((id) => this.#cache.has(id) || this.#mentions.tryTake());
    const members = await Promise.all(ids.map((id) => this.member(id)));
    const names = new Map(members.map(({ sender }) => [sender.id, sender.displayName]));
    return toPlainText(markup, names);
  }

  async #lookUp(id: string): Promise<Member> {
    const [bot, info] = await persist(
      () => Promise.all([this.#api.identity(), this.#api.call('users.info', { id }, { user: id })]),
      AbortSignal.timeout(PATIENCE_MS),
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
