// The product needs one small table out of a 28 MB package. Run this file to write that table anew.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const ENTRIES: { unified: string; short_name: string }[] = createRequire(import.meta.url)(
  'emoji-datasource',
);

/** Each emoji by Slack's name for it. */
export const EMOJI_TABLE: Record<string, string> = Object.fromEntries(
  ENTRIES.map(({ unified, short_name }) => [
    short_name,
    String.fromCodePoint(...unified.split('-').map((hex) => parseInt(hex, 16))),
  ]),
);

if (import.meta.main) {
  const file = new URL('../../../src/gateways/slack/emoji-names.json', import.meta.url);
  writeFileSync(file, `${JSON.stringify(EMOJI_TABLE, null, 2)}\n`);
}
