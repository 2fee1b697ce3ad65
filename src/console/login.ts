import { createHmac, hash, timingSafeEqual } from 'node:crypto';

const SESSION_MS = 30 * 24 * 3_600_000;

/** The token in the printed link. It lasts as long as the signing key, and needs no file. */
export function loginToken(signingKey: string): string {
  return sign(signingKey, 'login');
}

/** Swaps the link's token for a session, which is its own expiry time, signed. */
export function openSession(signingKey: string, token: string): string | undefined {
  if (!isSame(token, loginToken(signingKey))) return undefined;
  return sessionUntil(signingKey, Date.now() + SESSION_MS);
}

export function isSession(signingKey: string, session: string): boolean {
  const expiry = Number.parseInt(session);
  return expiry > Date.now() && isSame(session, sessionUntil(signingKey, expiry));
}

function sessionUntil(signingKey: string, expiry: number): string {
  return `${expiry}.${sign(signingKey, `session ${expiry}`)}`;
}

function sign(signingKey: string, purpose: string): string {
  return createHmac('sha256', signingKey).update(`console ${purpose}`).digest('base64url');
}

function isSame(a: string, b: string): boolean {
  return timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'));
}
