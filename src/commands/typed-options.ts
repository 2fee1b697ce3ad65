import type { CommandOption } from '../chat/listener.ts';

/**
 * Reads `name:value` pairs, whose values may hold spaces. Text before the first pair is the first
 * option's value, or switches on the boolean option that it names.
 */
export function typedOptions(
  text: string,
  options: readonly CommandOption[],
): Record<string, string> {
  const [first] = options;
  if (!first) return {};
  const names = options.map(({ name }) => RegExp.escape(name)).join('|');
  const [lead = '', ...pairs] = text.split(new RegExp(`(?:^|\\s)(${names})[:=]`, 'i'));
  const words = lead.trim();
  const flag = options.find(({ name, type }) => type === 'boolean' && name === words.toLowerCase());
  const values: Record<string, string> = {};
  if (words) values[(flag ?? first).name] = flag ? 'true' : words;
  while (pairs.length > 0) {
    const [name = '', value = ''] = pairs.splice(0, 2);
    values[name.toLowerCase()] = value.trim();
  }
  return values;
}
