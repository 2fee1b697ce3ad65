// The secret end of an event's URL.

/** Hexadecimal, so that neither Markdown nor the mask finds anything to change in a URL. */
export const WAIT_ID_DIGITS = 16;
export const PROOF_DIGITS = 32;
const PROOF = new RegExp(`(?<=/[\\da-f]{${WAIT_ID_DIGITS}}/)[\\da-f]{${PROOF_DIGITS}}\\b`, 'g');

/** For cards and the log, which quote the commands in which an agent hands its URL on. */
export function withoutProofs(text: string): string {
  return text.replace(PROOF, '[masked]');
}
