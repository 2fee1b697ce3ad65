// Slack has no switch that turns mentions off, and does not say where in Markdown it looks for
// them. So whatever could be one is broken up. https://docs.slack.dev/messaging/formatting-message-text
const PING_START =
  /<(?=@\w|!(?:channel|here|everyone|group|subteam))|(?<![a-z\d])@(?=(?:channel|here|everyone)(?![a-z\d]))/gi;
const UNDECIDED_END = /(?:<@?|<![a-z]{0,8}|@[a-z]{0,8})$/i;
const ZERO_WIDTH_SPACE = '\u200b';

/** Text that looks the same and pings nobody. */
export const defuse = (text: string): string => text.replace(PING_START, `$&${ZERO_WIDTH_SPACE}`);

/** Defuses text that is still growing, less an end that the next piece could make a ping of. */
export const defuseSoFar = (text: string): string => defuse(text.replace(UNDECIDED_END, ''));
