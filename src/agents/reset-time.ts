const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const UNITS: Record<string, number> = { ms: 1, s: 1e3, m: 60e3, h: 3_600e3, d: 86_400e3 };

const LEAD = String.raw`\b(?:resets?|retry|try again|wait)`;
const AMOUNT = String.raw`(\d{1,9}(?:\.\d{1,12})?) ?(ms|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])`;

/** "try again in 2 hours 5 minutes", "reset after 2h5m3s", "retry in 34.07s", "wait 2 minutes" */
const DELAY = new RegExp(`${LEAD} (?:in |after )?(?:${AMOUNT},? ?(?:and )?){1,4}`, 'i');

/** "resets 3pm (Europe/Berlin)", "resets Jan 9, 3:30pm", "try again at Jan 9th, 2027 12:04 AM" */
const CLOCK = new RegExp(
  `${LEAD} (?:at |on )?` +
    String.raw`(?:(?<month>${MONTHS.join('|')})[a-z]{0,6} (?<day>\d\d?)(?:st|nd|rd|th)?,? (?:(?<year>\d{4}),? )?(?:at )?)?` +
    String.raw`(?<hour>1[0-2]|0?[1-9])(?::(?<minute>[0-5]\d))?\s?(?<half>[ap])m\b(?: \((?<zone>[\w/+-]{1,40})\))?`,
  'i',
);

/** A time of day that has only just passed means today, not tomorrow. */
const JUST_PASSED = { minutes: 10 };

/**
 * When a limit ends by an agent's words, in epoch milliseconds. `saidAt` is when it said them, and
 * `zone` is its own time zone.
 */
export function resetTimeIn(text: string, saidAt: number, zone: string): number | undefined {
  const delay = DELAY.exec(text)?.[0];
  if (delay) return saidAt + Math.ceil(lengthOf(delay.toLowerCase()));
  const clock = CLOCK.exec(text)?.groups;
  try {
    // Agents leave out the seconds, so the limit may last to the end of the minute.
    return clock && momentOf(clock, saidAt, zone).add({ minutes: 1 }).epochMilliseconds;
  } catch (error) {
    // There is no such zone or day, so no time is known.
    if (Error.isError(error) && error.name === 'RangeError') return undefined;
    throw error;
  }
}

function lengthOf(delay: string): number {
  return delay
    .matchAll(new RegExp(AMOUNT, 'g'))
    .map(([, count, unit = '']) => Number(count) * (UNITS[unit] ?? UNITS[unit.charAt(0)] ?? 0))
    .reduce((sum, ms) => sum + ms, 0);
}

function momentOf(
  { year, month, day, hour, minute, half, zone }: Partial<Record<string, string>>,
  saidAt: number,
  ownZone: string,
): Temporal.ZonedDateTime {
  const earliest = Temporal.Instant.fromEpochMilliseconds(saidAt)
    .subtract(JUST_PASSED)
    .toZonedDateTimeISO(zone ?? ownZone);
  const time = {
    hour: (Number(hour) % 12) + (half?.toLowerCase() === 'p' ? 12 : 0),
    minute: Number(minute ?? 0),
  };
  // An hour that the clocks repeat is taken as its second run, so as not to come too early.
  const on = (date: Temporal.PlainDate): Temporal.ZonedDateTime =>
    date.toPlainDateTime(time).toZonedDateTime(earliest.timeZoneId, { disambiguation: 'later' });
  const today = earliest.toPlainDate();
  if (!month) {
    const hasPassed = Temporal.ZonedDateTime.compare(on(today), earliest) < 0;
    return on(today.add({ days: hasPassed ? 1 : 0 }));
  }
  const date = { month: MONTHS.indexOf(month.toLowerCase()) + 1, day: Number(day) };
  const nearestYear = today.year + (date.month < today.month - 1 ? 1 : 0);
  const named = { ...date, year: year ? Number(year) : nearestYear };
  return on(Temporal.PlainDate.from(named, { overflow: 'reject' }));
}
