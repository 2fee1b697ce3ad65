import { hash } from 'node:crypto';
import type { Selector } from '../agents/selectors.ts';
import { MENU_OPTIONS } from '../chat/post.ts';
import type { Finding, HostInquiry } from '../contracts/inquiry.ts';
import { currentName, label } from './session-facts.ts';

export type List = Pick<Selector, 'current' | 'options'>;
type Option = List['options'][number];
type Asked = Pick<HostInquiry, 'agent' | 'list' | 'page' | 'search' | 'pick'>;

/** A picked value is kept in the thread's state. No real one comes close. */
const VALUE_CHARACTERS = 1_000;

/** The page that was asked for, or the entry that was picked. */
export function lookUp(list: List, asked: Asked): Finding {
  const { agent, search = [], pick } = asked;
  const options = list.options.filter(({ value }) => value.length <= VALUE_CHARACTERS);
  // A menu is refused if two of its entries have the same key.
  const byKey = new Map(options.map((option) => [keyOf(option, asked), option]));
  if (pick !== undefined) {
    const option = byKey.get(pick);
    if (option) return { kind: 'picked', agent, value: option.value, name: label(option.name) };
    return { kind: 'nothing', reason: 'That is no longer on offer. Open the list again.' };
  }

  const matches = [...byKey].filter(([, { name, value }]) =>
    search.every((word) => `${name} ${value}`.toLowerCase().includes(word)),
  );
  if (matches.length === 0) {
    return { kind: 'nothing', reason: `No ${asked.list} matches that. Try fewer words, or none.` };
  }
  const pages = Math.ceil(matches.length / MENU_OPTIONS);
  const page = Math.min(asked.page ?? 0, pages - 1);
  const entries = matches
    .slice(page * MENU_OPTIONS, (page + 1) * MENU_OPTIONS)
    .map(([key, { value, name, description }]) => ({
      key,
      name: label(name),
      description: description && label(description),
      isCurrent: value === list.current,
    }));
  return { kind: 'page', entries, page, pages, current: currentName(list) };
}

/** An alias such as `default` can come to name another model, but a retitled session is the same. */
function keyOf({ value, name }: Option, { agent, list }: Asked): string {
  const identity = [agent, list, value, list === 'session' ? '' : name];
  return hash('sha256', JSON.stringify(identity)).slice(0, 32);
}
