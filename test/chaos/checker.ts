// Judges a run by what people saw and what the agent did. It shares no code with the product.
import type { Records, ThreadRecord } from './records.ts';
import { namesIn, notesIn, openPrompts, turnsIn, type Turn } from './turns.ts';
import { checkWaits } from './wait-checker.ts';

const CARD = '🔐';
const AGENT_DIED = 'ended by SIGKILL';
const CONTINUING = 'continuing';
const WOKEN = 'heard:';
/** What counts in a reply: all that the scripted agent says, and the news of its death. */
const PHRASE = new RegExp(
  String.raw`echo: m\d+|end-m\d+|(?:ran|denied): c\d+|\bw\d*\b|${WOKEN}|${CONTINUING}|${AGENT_DIED}`,
  'g',
);
const AT_WORK = /👀|🤔|🔥|💻|⚡|🥱|😨/u;
/** How long Slack's limits can hold a reaction back. */
const OWED_MS = 60_000;

/** Returns the broken promises, each as `rule: detail`. */
export function check(records: Records): string[] {
  const turns = turnsIn(records.agentLog);
  return [
    ...records.threads.flatMap((thread) =>
      [...checkThread(thread, turns, records)].map(
        (violation) => `${violation} (${thread.platform} thread ${thread.id})`,
      ),
    ),
    ...checkTools(records),
    ...checkApprovals(records),
    ...checkWaits(records),
    ...records.crashes.map((crash) => `crash: ${crash}`),
    ...records.leftOver.map((line) => `process left: ${line}`),
  ];
}

function* checkThread(thread: ThreadRecord, allTurns: Turn[], records: Records) {
  const asked = thread.messages.filter(({ author }) => author !== thread.bot);
  const written = thread.messages.filter(({ author }) => author === thread.bot);
  const names = asked.flatMap(({ text }) => namesIn(text));
  const own = [...names, ...asked.flatMap(({ text }) => notesIn(text))];
  const turns = allTurns.filter((turn) =>
    [...turn.names, ...turn.notes].some((name) => own.includes(name)),
  );

  const prompted = turns.flatMap((turn) => turn.names);
  for (const name of names) {
    const times = prompted.filter((other) => other === name).length;
    if (times === 0) yield `lost: ${name} never reached the agent`;
    if (times > 1) yield `prompted twice: ${name}`;
  }
  const order = [...new Set(prompted)].join(' ');
  if (order !== names.filter((name) => prompted.includes(name)).join(' ')) {
    yield `out of order: the agent got ${order}`;
  }

  const replies = written.filter(({ text }) => !text.includes(CARD));
  const shown = replies.flatMap(({ text }) => text.match(PHRASE) ?? []);
  // After one fault, it is unknown where the next reply begins.
  const fault = turns
    .values()
    .map((turn) => takeReply(turn, shown, records))
    .find(Boolean);
  if (fault) yield fault;
  else if (shown.length > 0) yield `wrong text: "${shown[0]}" follows the last reply`;

  for (const { id, buttons } of written) {
    if (buttons.length > 0) yield `stuck button: ${buttons.join(', ')} on message ${id}`;
  }
  for (const { text, reactions } of asked) {
    const [name] = namesIn(text);
    if (turns.some((each) => each.names.includes(name!) && ranBeforeLoss(each, records))) continue;
    const turn = turns.find((each) => each.names.at(-1) === name);
    const results = reactions.filter((emoji) => emoji === '🆗' || emoji === '😱');
    if (reactions.some((emoji) => AT_WORK.test(emoji))) {
      yield `stuck reaction: ${reactions.join('')} on ${name}`;
    } else if (turn && results.length !== 1) {
      yield `no result: ${name} has the reactions [${reactions.join('')}]`;
    } else if (turn && results[0] === '😱' && !wasKilled(turn, records)) {
      yield `error: ${name} failed, though its agent was not killed`;
    }
  }
}

/** Takes this turn's reply off the front of `shown`, and says what is wrong with it. */
function takeReply(turn: Turn, shown: string[], records: Records): string | undefined {
  const take = (phrase: string) => shown[0] === phrase && Boolean(shown.shift());
  const script = turn.prompts[0]?.text;
  const owed = script ? phrasesOf(script, records) : [WOKEN];
  while (owed[0] && take(owed[0])) owed.shift();
  const killed = wasKilled(turn, records);
  const continuations = turn.prompts.length - 1;
  const fault = (wanted: string | undefined) =>
    `${shown.length > 0 ? 'wrong text' : 'unanswered'}: the reply to ${[...turn.names, ...turn.notes].join('+')} ` +
    `has "${shown[0] ?? ''}" where "${wanted}" belongs`;
  if (!killed && continuations === 0) return owed.length > 0 ? fault(owed[0]) : undefined;

  // A cut can fall inside any word: text that might begin a secret is held back for more.
  if (shown[0] && owed[0]?.startsWith(shown[0])) shown.shift();
  let continued = 0;
  while (continued < continuations && take(CONTINUING)) {
    continued += 1;
    for (const phrase of owed.filter((each) => /: c\d/.test(each))) {
      if (take(phrase)) owed.splice(owed.indexOf(phrase), 1);
    }
  }
  if (killed && take(AGENT_DIED)) return undefined;
  return continued > 0 ? undefined : fault(killed ? AGENT_DIED : CONTINUING);
}

/** What the scripted agent says to this prompt, if nothing stops it. */
function phrasesOf(script: string, { clicks }: Records): string[] {
  return script.split('\n').flatMap((line) => {
    const [word, argument = ''] = line.split(' ');
    if (word === '!say') return argument;
    if (word === '!ask') {
      const click = clicks.find(({ command }) => command === argument);
      return `${click?.allow ? 'ran' : 'denied'}: ${argument}`;
    }
    if (word !== '!stream') return namesIn(line).map((name) => `echo: ${name}`);
    const words = Array.from({ length: Number(argument) }, (_, index) => `w${index + 1}`);
    return words.join(' ').slice(0, Number(argument)).trim().split(' ');
  });
}

function wasKilled({ prompts }: Turn, { kills, agentLog }: Records): boolean {
  return kills
    .filter(({ victim, pid }) => victim === 'agent' && prompts.some((each) => each.pid === pid))
    .some(({ pid, at }) => prompts.includes(openPrompts(agentLog, at).get(pid)!));
}

/** A host that is lost takes along the changes of reactions that it still owed for ended turns. */
function ranBeforeLoss({ prompts }: Turn, { kills }: Records): boolean {
  const loss = kills.find(({ victim, readyAt }) => victim === 'worker' && readyAt === undefined);
  const age = loss ? loss.at - prompts.at(-1)!.at : Infinity;
  return age >= 0 && age < OWED_MS;
}

function* checkTools({ agentLog }: Records) {
  const runs = agentLog.filter(({ event }) => event === 'tool');
  for (const [title, { length }] of Map.groupBy(runs, (run) => run.title)) {
    if (length > 1) yield `tool run twice: ${title}`;
  }
}

function* checkApprovals(records: Records) {
  const { agentLog, clicks } = records;
  const answers = agentLog.filter(({ response }) => response?.outcome?.optionId);
  for (const [title, { length }] of Map.groupBy(answers, (answer) => answer.title)) {
    if (length > 1) yield `approval applied twice: ${title}`;
  }
  for (const { title, at, response } of answers) {
    const chosen = response?.outcome?.optionId;
    const backed = clicks.some(
      (click) =>
        click.command === title && click.at <= at && chosen === (click.allow ? 'go' : 'no'),
    );
    if (!backed) yield `approval without a click: ${title} got "${chosen}"`;
  }
  for (const turn of turnsIn(agentLog)) {
    for (const command of turn.prompts[0]?.text?.match(/(?<=^!ask ).*/gm) ?? []) {
      if (answers.some(({ title }) => title === command) || wasKilled(turn, records)) continue;
      yield `approval lost: the agent got no answer for ${command}`;
    }
  }
}
