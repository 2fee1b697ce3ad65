const UNIT_MS: Readonly<Record<string, number>> = {
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
};

/** Milliseconds in "90s", "1h30m" or "1H 30m"; undefined for anything else, a bare number too. */
export function parseDuration(text: string): number | undefined {
  let rest = text.trim().toLowerCase();
  let total = 0;
  do {
    const [part, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z])\s*/.exec(rest) ?? [''];
    const unitMs = UNIT_MS[unit];
    if (unitMs === undefined) return undefined;
    total += Math.round(Number(amount) * unitMs);
    rest = rest.slice(part.length);
  } while (rest);
  return Number.isSafeInteger(total) ? total : undefined;
}
