import { createHmac, timingSafeEqual } from 'node:crypto';
import { PROOF_DIGITS } from '../contracts/event-proof.ts';
import type { ThreadId } from '../contracts/ids.ts';

export const EVENTS_PATH = '/events';

/** The wait that a URL stands for. */
interface EventAddress {
  thread: ThreadId;
  waitId: string;
}

/** A URL names its wait and is signed, so any process with the key can serve it, and none stores it. */
export class EventUrls {
  /** Where `EVENTS_PATH` is reached from outside, with no slash at its end. */
  readonly base: string;
  readonly #key: Buffer;

  constructor(base: string, signingKey: string) {
    const { origin, pathname } = new URL(base);
    this.base = origin + pathname.replace(/\/+$/, '');
    this.#key = createHmac('sha256', signingKey).update('event urls').digest();
  }

  get isLocal(): boolean {
    return /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(this.base).hostname);
  }

  of(address: EventAddress): string {
    const { thread, waitId } = address;
    const steps = [thread.platform, thread.id, waitId, this.#proofOf(address)];
    return `${this.base}${EVENTS_PATH}/${steps.map(encodeURIComponent).join('/')}`;
  }

  isGenuine(address: EventAddress, proof: string): boolean {
    const given = Buffer.from(proof);
    const right = Buffer.from(this.#proofOf(address));
    return given.length === right.length && timingSafeEqual(given, right);
  }

  #proofOf({ thread, waitId }: EventAddress): string {
    const signed = JSON.stringify([thread.platform, thread.id, waitId]);
    return createHmac('sha256', this.#key).update(signed).digest('hex').slice(0, PROOF_DIGITS);
  }
}
