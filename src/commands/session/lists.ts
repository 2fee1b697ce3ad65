import { plain, type Button } from '../../chat/post.ts';
import { buttonId } from '../../contracts/buttons.ts';
import type { Finding, Inquiry } from '../../contracts/inquiry.ts';
import type { Action, Answer, Call, Command, Feature, Role } from '../command.ts';
import { NO_THREAD, signal } from '../signalling.ts';

/** The search goes into the ids of the paging buttons, which hold 100 characters. */
const SEARCH_CHARACTERS = 60;

interface List {
  list: Inquiry['list'];
  name: string;
  description: string;
  role: Role;
}

const ALL: List[] = [
  { list: 'model', name: 'models', description: 'Pick this thread’s model.', role: 'prompter' },
  { list: 'mode', name: 'agents', description: 'Pick the agent’s mode.', role: 'prompter' },
  {
    list: 'session',
    name: 'resume',
    description: 'Continue one of the agent’s saved sessions here (admins).',
    role: 'admin',
  },
];

/** Menus of what the agent offers. Each list's controls are named after its command. */
export const LISTS: Feature = {
  commands: ALL.map(command),
  buttons: Object.fromEntries(ALL.map((list) => [list.name, (words) => control(list, words)])),
};

function command(list: List): Command {
  const { name, description, role } = list;
  return {
    name,
    description,
    role,
    options: [{ name: 'search', description: 'Show only those with these words', type: 'text' }],
    async run(call) {
      const text = call.input.search?.toLowerCase().slice(0, SEARCH_CHARACTERS).toWellFormed();
      // The agent may have to start first, and the thread's messages must not wait for that.
      call.followUp(inquire(call, list, { search: text?.match(/\S+/g) ?? [] }));
      return undefined;
    },
  };
}

function control(list: List, [page, ...search]: string[]): Action {
  return {
    role: list.role,
    async run(call) {
      const asked = page ? { page: Number(page), search } : { pick: call.input.value ?? '' };
      const answer = inquire(call, list, asked);
      call.followUp(answer.then((post) => post && { ...post, replace: true }));
      return undefined;
    },
  };
}

async function inquire(
  call: Call,
  list: List,
  asked: Omit<Inquiry, 'list'>,
): Promise<Answer | undefined> {
  const { thread, threads } = call;
  const finding = thread && (await threads.inquire(thread, { ...asked, list: list.list }));
  if (!finding) return plain(NO_THREAD);
  if (finding.kind === 'nothing') return plain(finding.reason);
  if (finding.kind === 'page') return menu(list, finding, asked.search ?? []);

  if (list.list !== 'session') return signal(call, { ...finding, kind: 'choose', list: list.list });
  const holder = await threads.holderOf(finding.value, thread);
  if (holder === undefined) return signal(call, { ...finding, kind: 'resume' });
  return plain(
    `That session is in use in the thread “${holder}”. Continue there, or /reset that one.`,
  );
}

function menu(
  { list, name }: List,
  { entries, page, pages, current }: Extract<Finding, { kind: 'page' }>,
  search: string[],
): Answer {
  const turnTo = (label: string, to: number): Button[] =>
    to >= 0 && to < pages ? [{ id: buttonId(name, `${to}`, ...search), label }] : [];
  const sentences = [
    current ? `Current ${list}: ${current}.` : `Pick a ${list}.`,
    ...(pages > 1 ? [`Page ${page + 1} of ${pages}. Add words to /${name} to search.`] : []),
  ];
  return {
    ...plain(sentences.join(' ')),
    menu: {
      id: buttonId(name),
      placeholder: `Pick a ${list}`,
      options: entries.map(({ key, name: label, description, isCurrent }) => ({
        value: key,
        label: isCurrent ? `✓ ${label}` : label,
        description,
      })),
    },
    buttons: [...turnTo('Previous', page - 1), ...turnTo('Next', page + 1)],
  };
}
