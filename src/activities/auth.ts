import { activityInfo, cancellationSignal } from '@temporalio/activity';
import type { Logger } from 'pino';
import { endingPost, stepPost } from '../agents/login-wording.ts';
import { logIn } from '../agents/login.ts';
import { persist } from '../chat/persist.ts';
import { wait } from '../chat/wait.ts';
import { fixed, plain, type Post } from '../chat/post.ts';
import { LoginRequest, type AuthActivities, type LoginRef } from '../contracts/auth.ts';
import { Logins, type AdminEntry } from '../temporal/logins.ts';
import { keepAlive } from './heartbeat.ts';
import type { ActivityParts } from './parts.ts';

const ASK_EVERY_MS = 500;

export function authActivities(parts: ActivityParts): AuthActivities {
  const { host, pool, chats, settings, temporal, signingKey, mask, log } = parts;
  return {
    async logIn(given) {
      const request = LoginRequest.parse(given);
      const { agent, dm, totalMs, linkMs } = request;
      const login = { agent, runId: activityInfo().workflowExecution?.runId ?? '' };
      const chat = chats(dm.platform);
      const lost = cancellationSignal();
      using _ = keepAlive();
      using admin = new AdminInputs(new Logins(temporal, signingKey), login, log);

      // The DM is written from here, so that neither link nor code enters Temporal.
      const post = (key: string, content: Post): Promise<string> =>
        persist(() => chat.post(dm, `auth:${login.runId}:${key}`, fixed(content)), lost);
      const edit = (id: string, content: Post): Promise<string> =>
        persist(() => chat.edit(dm, id, fixed(content)), lost).then(() => id);
      const undelivered = new AbortController();
      let card: Promise<string> | undefined;

      const ending = await logIn(settings.agents[agent], {
        ...parts,
        totalMs,
        linkMs,
        signal: AbortSignal.any([lost, admin.cancelled, undelivered.signal]),
        nextEntry: () => admin.entries.shift(),
        show(step) {
          const content = stepPost(step, login, mask);
          card = card ? card.then((id) => edit(id, content)) : post('link', content);
          card.catch((error: unknown) => undelivered.abort(error));
        },
      });
      if (ending.kind === 'success' || ending.kind === 'no-link') pool.refresh(agent);
      log.info({ audit: 'login', agent, ending: ending.kind }, 'Login');

      // If this throws, or the activity is lost, the workflow tells the admin.
      if (ending.kind === 'cancelled') undelivered.signal.throwIfAborted();
      await post('ending', endingPost(ending, request, host.name));
      await card
        ?.then((id) => edit(id, plain(`This login of ${agent} is over.`)))
        .catch((error: unknown) => log.warn({ err: error }, 'A login link was not taken down'));
      return { host: host.name, ending: ending.kind };
    },
  };
}

/** No signal reaches a running activity, so this asks the workflow what the admin has sent. */
class AdminInputs implements Disposable {
  readonly entries: AdminEntry[] = [];
  readonly #cancel = new AbortController();
  readonly #done = new AbortController();

  constructor(logins: Logins, login: LoginRef, log: Logger) {
    void this.#follow(logins, login, log);
  }

  get cancelled(): AbortSignal {
    return this.#cancel.signal;
  }

  [Symbol.dispose](): void {
    this.#done.abort();
  }

  async #follow(logins: Logins, login: LoginRef, log: Logger): Promise<void> {
    const { signal } = this.#done;
    for (let taken = 0; !signal.aborted; await wait(ASK_EVERY_MS, signal)) {
      try {
        for (const input of (await logins.inputs(login)).slice(taken)) {
          taken++;
          if (input.kind === 'cancel') this.#cancel.abort();
          else this.entries.push(input);
        }
      } catch (error) {
        log.warn({ err: error }, 'Could not ask for a login’s input. Trying again.');
      }
    }
  }
}
