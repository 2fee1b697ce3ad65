/** Each is far above real use. Together they keep a thread's state under Temporal's 2 MB. */
export const LIMITS = {
  promptCharacters: 50_000,
  /** A message that is replied to is passed on up to this length. */
  quoteCharacters: 8_000,
  answerCharacters: 8_000,
  waitingMessages: 50,
  waitingCharacters: 200_000,
  promptsPerUserPerMinute: 120,
} as const;
