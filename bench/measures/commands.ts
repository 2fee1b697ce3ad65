import { setTimeout as sleep } from 'node:timers/promises';
import { shorten } from '../../src/chat/shorten.ts';
import { COMMANDS } from '../../src/commands/catalog.ts';
import { DiscordSimulator } from '../../test/support/discord/simulator.ts';
import type { Longthread } from '../../test/support/longthread.ts';
import type { SayOptions, Simulator } from '../../test/support/simulator.ts';
import { found, until } from '../../test/support/until.ts';
import { logIn } from '../../test/support/web/api.ts';
import { WebDriver } from '../../test/support/web/simulator.ts';
import type { Lane } from '../lane.ts';
import { openThreads, startLanes, type Run } from '../run.ts';
import { now, promptFor, token } from '../script.ts';
import { median, printTable } from '../tables.ts';

const VISITS = 5;
const PATIENCE_MS = 120_000;
/** Lets a command's further work end before the next begins. */
const PAUSE_MS = 150;
const ANSWER_CHARACTERS = 50;
/** Past the numbers of a lane's own turns. */
const BROWSER_TURN = 10_000;

/** The options of the commands that need some. */
const VALUES: Record<string, Record<string, string>> = {
  remind: { targets: 'me', message: 'stand up', delay: '1h' },
  'export-thread': { all: 'true' },
  'project open': { name: 'bench' },
  'project close': { name: 'bench' },
};

export type Timings = Map<string, { ms: number; answer: string }>;

/** `/reset` is last, as the others need the session. */
function everyCommand(): string[] {
  return COMMANDS.flatMap(
    ({ name, subcommands }) => subcommands?.map((sub) => `${name} ${sub.name}`) ?? name,
  ).toSorted((a, b) => Number(a === 'reset') - Number(b === 'reset'));
}

/** On Discord, projects are opened in the channel that `/install` has made. */
function placeFor(name: string, chat: Simulator, thread: string): SayOptions {
  if (!(chat instanceof DiscordSimulator) || !name.startsWith('project ')) return { thread };
  const wanted = name === 'project set' ? 'bench' : 'bot-commands';
  return { channel: chat.moderator.channels.find((each) => each.name.endsWith(wanted))?.id };
}

/** Runs each command once in an idle thread, and waits for its first answer or its file. */
export async function timeCommands({ chat }: Lane, thread: string): Promise<Timings> {
  const { alice } = chat.users;
  const timings: Timings = new Map();
  // On Slack, a file comes in the DM.
  const answers = () => [chat.privateMessages(alice), chat.directMessages(alice)];
  for (const name of everyCommand()) {
    const before = answers().map(({ length }) => length);
    const askedAt = now();
    await chat.command(`/${name}`, { ...placeFor(name, chat, thread), values: VALUES[name] });
    const { text } = await found(
      () =>
        answers()
          .flatMap((list, n) => list.slice(before[n]))
          .find(({ files }) => name !== 'export-thread' || files.length > 0),
      PATIENCE_MS,
    );
    const answer = shorten(text.replaceAll(/[\s|*`]+/g, ' ').trim(), ANSWER_CHARACTERS);
    timings.set(`/${name}`, { ms: now() - askedAt, answer });
    await sleep(PAUSE_MS);
  }
  return timings;
}

/** Holds a conversation of so many turns in the console's own chat, and returns its id. */
async function chatInBrowser(link: string, turns: number): Promise<string> {
  await using chat = new WebDriver(() => link);
  let thread: string | undefined;
  for (let turn = BROWSER_TURN; turn < BROWSER_TURN + turns; turn++) {
    const said = chat.say(promptFor({ turn, thinkMs: 0, tokens: 1, asks: false }), { thread });
    thread = said.thread;
    const answer = token(turn, 0).trim();
    await until(() =>
      chat
        .messages(said.thread)
        .some(({ text, buttons }) => text.includes(answer) && buttons.length === 0),
    );
  }
  return thread!;
}

/** What each page asks of the console's API. Drawing it in a browser is not included. */
export async function timePages(
  { bridge, platform }: Lane,
  thread: string,
  turns = 1,
): Promise<Timings> {
  const { consoleLink, httpUrl } = bridge as Longthread;
  const api = await logIn(consoleLink);
  const timings: Timings = new Map();
  async function time(name: string, visits: number, visit: () => Promise<unknown>): Promise<void> {
    const times: number[] = [];
    while (times.length < visits) {
      const startedAt = now();
      await visit();
      times.push(now() - startedAt);
    }
    timings.set(name, { ms: median(times), answer: '' });
  }
  async function get(path: string): Promise<any> {
    const response = await api(path);
    if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
    return response.json();
  }

  await time('Threads, first visit', 1, () => get('threads'));
  await time('Threads, until all are read', 1, () =>
    until(async () => (await get('threads')).isComplete, PATIENCE_MS),
  );
  await time('The page itself', VISITS, async () => (await fetch(httpUrl)).text());
  const key = encodeURIComponent(`${platform}:${thread}`);
  const pages = {
    Chat: 'chat',
    'Chat, one thread': `chat/threads/${await chatInBrowser(consoleLink, turns)}`,
    Threads: 'threads',
    'Threads, last page': 'threads?page=10000',
    'Threads, a search': 'threads?search=script',
    'One thread': `threads/${key}`,
    'Its log': `threads/${key}/log`,
    Waits: 'threads/waiting',
    Agents: 'agents',
    'Reminders and schedules': 'timers',
    'Usage, 90 days': 'usage?days=90',
  };
  for (const [name, path] of Object.entries(pages)) await time(name, VISITS, () => get(path));
  return timings;
}

/** One column for each of `columns`, and the last one's answers. */
export function printTimings(
  title: string,
  note: string,
  columns: Record<string, Timings>,
  label = (name: string) => name,
): void {
  const all = Object.values(columns);
  const hasAnswers = all[0]!.values().some(({ answer }) => answer);
  const rows = [...all.at(-1)!].map(([name, { answer }]) => [
    label(name),
    ...all.map((timings) => timings.get(name)!.ms),
    ...(hasAnswers ? [answer] : []),
  ]);
  printTable(
    title,
    note,
    ['What', ...Object.keys(columns), ...(hasAnswers ? ['Answer'] : [])],
    rows,
  );
}

export const COMMANDS_NOTE =
  'To the first answer (of an export, its file), one use each, round trip included. Some have nothing to do in an idle thread, as their answers show.';
export const PAGES_NOTE = `The API's answer on loopback, as the median of ${VISITS} visits. The first two rows are one visit.`;

export async function commands(run: Run): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const threads = await openThreads(await startLanes(stack, run, ['longthread']));
  const [pages, answers]: [Record<string, Timings>, Record<string, Timings>] = [{}, {}];
  for (const [lane, thread] of [...threads].toReversed()) {
    pages[lane.platform] = await timePages(lane, thread);
    answers[lane.platform] = await timeCommands(lane, thread);
  }
  if (threads.size === 0) return;
  printTimings('Commands (ms)', COMMANDS_NOTE, answers);
  printTimings('Console pages (ms)', PAGES_NOTE, pages);
}
