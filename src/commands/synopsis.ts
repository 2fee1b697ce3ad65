import type { CommandListing } from '../chat/listener.ts';

/** A command with more options than this would take several lines. */
const LISTED_OPTIONS = 5;

/** How a command is written and what it does: one line, or one for each of its subcommands. */
export function synopsis({ name, options = [], description, subcommands }: CommandListing): string {
  if (subcommands) {
    return subcommands.map((sub) => synopsis({ ...sub, name: `${name} ${sub.name}` })).join('\n');
  }
  const names = options.map((option) => (option.required ? option.name : `[${option.name}]`));
  const shown = names.length > LISTED_OPTIONS ? ['[name:value …]'] : names;
  return `/${[name, ...shown].join(' ')}: ${description}`;
}
