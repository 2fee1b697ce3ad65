import { hash, randomBytes } from 'node:crypto';

/** What lets one agent process call our tools. Disposing of it revokes it. */
export interface Credential extends Disposable {
  readonly token: string;
  /** Unset while the process is a spare, which may list the tools but not call them. */
  thread?: string;
}

/** The bearer tokens of the agent processes that are running. */
export class Credentials {
  /** By digest, so that the time of a look-up tells nothing of a token. */
  readonly #live = new Map<string, Credential>();

  issue(): Credential {
    const token = randomBytes(32).toHex();
    const key = digest(token);
    const credential = { token, [Symbol.dispose]: () => void this.#live.delete(key) };
    this.#live.set(key, credential);
    return credential;
  }

  isLive(token: string): boolean {
    return this.#live.has(digest(token));
  }

  /** The key of the thread for which the token's process works. */
  threadOf(token: string): string | undefined {
    return this.#live.get(digest(token))?.thread;
  }
}

function digest(token: string): string {
  return hash('sha256', token);
}
