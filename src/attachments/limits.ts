export const MEGABYTE = 2 ** 20;

export const LIMITS = {
  filesPerMessage: 10,
  fileBytes: 50 * MEGABYTE,
  /** For all of a message's text files together: about 50,000 tokens. */
  textBytes: 200 * 1024,
  imagePixels: 120_000_000,
  /** A larger image fails every later turn too: https://platform.claude.com/docs/en/build-with-claude/vision */
  imageEdge: 2000,
  /** https://console.groq.com/docs/speech-to-text */
  voiceBytes: 25 * MEGABYTE,
  /** For a recording that goes into the prompt itself, and so into every later request. */
  audioBytes: 5 * MEGABYTE,
  /** For each download, each resize and each transcription. */
  stepSeconds: 60,
  keptDays: 7,
} as const;

/** Ends one step of the work on a file, when its time is up or the turn is stopped. */
export function stepSignal(turn: AbortSignal): AbortSignal {
  return AbortSignal.any([turn, AbortSignal.timeout(LIMITS.stepSeconds * 1000)]);
}
