import { expect, test } from '@jest/globals';
import { check } from './checker.ts';
import type { AgentEvent, Records } from './records.ts';

const STREAM = 'm2\n!stream 11 3 80\n!say end-m2';
const ASK = 'm3\n!ask c3';
const CONTINUED = 'echo: m2\nw1 w2\nInterrupted by a restart. Continuing.\ncontinuing';
const DIED = 'echo: m4\nThe agent was ended by SIGKILL.';

const message = (id: string, author: string, text: string, reactions: string[] = []) => {
  return { id, thread: 't', author, text, reactions, buttons: [] as string[], pinged: [] };
};

const rulesBrokenIn = (records: Records) => check(records).map((line) => line.split(':')[0]);

/** A good run: a plain turn, one cut by a worker's death, an approval, and a killed agent. */
function goodRun() {
  const log: Partial<AgentEvent>[] = [
    { event: 'prompt', pid: 1, text: 'm1' },
    { event: 'end', pid: 1 },
    { event: 'prompt', pid: 1, text: STREAM },
    { event: 'prompt', pid: 2, text: '', interrupted: true },
    { event: 'end', pid: 2 },
    { event: 'prompt', pid: 2, text: ASK },
    { event: 'permission', pid: 2, title: 'c3', response: { outcome: { optionId: 'go' } } },
    { event: 'tool', pid: 2, title: 'c3' },
    { event: 'end', pid: 2 },
    { event: 'prompt', pid: 2, text: 'm4\n!say end-m4' },
  ];
  const chat = {
    m1: message('1', 'alice', '<@bot> m1', ['🆗', '😊']),
    r1: message('2', 'bot', 'echo: m1'),
    m2: message('3', 'alice', STREAM, ['🆗', '😎']),
    r2: message('4', 'bot', CONTINUED),
    m3: message('5', 'alice', ASK, ['🆗', '😊']),
    r3: message('6', 'bot', 'echo: m3\nran: c3'),
    card: message('7', 'bot', '🔐 c3\nAllowed once by alice.'),
    m4: message('8', 'alice', 'm4\n!say end-m4', ['😱']),
    r4: message('9', 'bot', DIED),
  };
  const messages = Object.values(chat);
  const records: Records = {
    threads: [{ platform: 'slack', id: 't', bot: 'bot', messages, continuedAt: [] }],
    clicks: [{ command: 'c3', allow: true, at: 5.5 }],
    posts: [],
    agentLog: log.map((entry, at) => ({ sessionId: 's', at, ...entry }) as AgentEvent),
    kills: [{ victim: 'agent', signal: 'SIGKILL', pid: 2, at: 20, busy: [2] }],
    crashes: [],
    leftOver: [],
  };
  return { ...chat, messages, records, log: records.agentLog };
}

test('a run in which every cut turn is continued or explained passes', () => {
  expect(check(goodRun().records)).toEqual([]);
});

test('a cut may fall inside a word', () => {
  const { records, m4, log } = goodRun();
  m4.text = log[9]!.text = 'm47\n!say end-m47';
  expect(check(records)).toEqual([]);
});

test.each<[string, string, (run: ReturnType<typeof goodRun>) => unknown]>([
  [
    'a message that the agent never got',
    'lost',
    (run) => run.messages.push(message('10', 'bob', 'm5')),
  ],
  ['a prompt sent again', 'prompted twice', ({ log }) => log.push({ ...log[0]!, at: 30 })],
  ['swapped prompts', 'out of order', ({ messages }) => messages.push(messages.shift()!)],
  ['a reply that never came', 'unanswered', ({ r4 }) => (r4.text = '')],
  ['a reply that is missing its end', 'wrong text', ({ r3 }) => (r3.text = 'echo: m3')],
  ['a reply posted twice', 'wrong text', ({ messages, r1 }) => messages.splice(1, 0, r1)],
  ['the last reply posted twice', 'wrong text', ({ messages, r4 }) => messages.push(r4)],
  ['doubled words', 'wrong text', ({ r2 }) => (r2.text = CONTINUED.replace('w2', 'w2 w2'))],
  ['a gap in a stream', 'wrong text', ({ r2 }) => (r2.text = CONTINUED.replace('w2', 'w3'))],
  ['a cut turn that is not continued', 'wrong text', ({ r2 }) => (r2.text = 'echo: m2\nw1')],
  ['an error with no kill', 'error', ({ records }) => (records.kills = [])],
  ['an error in an earlier turn of a killed agent', 'error', ({ m3 }) => (m3.reactions = ['😱'])],
  ['a repeated tool call', 'tool run twice', ({ log }) => log.push(log[7]!)],
  ['a repeated approval', 'approval applied twice', ({ log }) => log.push(log[6]!)],
  [
    'an approval that nobody gave',
    'approval without a click',
    ({ records }) => records.clicks.pop(),
  ],
  [
    'an approval before its click',
    'approval without a click',
    ({ records }) => (records.clicks[0]!.at = 7),
  ],
  [
    'a denial taken as a yes',
    'approval without a click',
    ({ records }) => (records.clicks[0]!.allow = false),
  ],
  ['an answer that never arrived', 'approval lost', ({ log }) => log.splice(6, 2)],
  ['a Stop button that stays', 'stuck button', ({ r2 }) => r2.buttons.push('Stop')],
  ['a status that stays', 'stuck reaction', ({ m2 }) => m2.reactions.push('👨‍💻')],
  ['a turn that shows no result', 'no result', ({ m1 }) => (m1.reactions = [])],
  ['a worker that died by itself', 'crash', ({ records }) => records.crashes.push('worker-1')],
  ['an orphan', 'process left', ({ records }) => records.leftOver.push('7 1 agent')],
])('%s is found', (_, rule, doctor) => {
  const run = goodRun();
  doctor(run);
  expect(rulesBrokenIn(run.records)).toContain(rule);
});

test.each([
  ['is lost just after the turn', { at: 30 }, []],
  ['comes back', { at: 30, readyAt: 40 }, ['stuck reaction']],
  ['was lost before the turn went on', { at: 2.5 }, ['stuck reaction']],
  ['is lost minutes later', { at: 120_000 }, ['stuck reaction']],
])('a status that stays is judged for a host that %s', (_, times, broken) => {
  const { records, m2 } = goodRun();
  m2.reactions.push('🤔');
  records.kills.push({ victim: 'worker', signal: 'SIGKILL', pid: 9, busy: [], ...times });
  expect(rulesBrokenIn(records)).toEqual(broken);
});

/** The same run, and then an event that wakes the agent, and a limit that it goes on from. */
function runWithWaits() {
  const run = goodRun();
  const asking = 'm5\n!call wait_for_event {"description":"n5"}';
  const limited = 'm6\n!limit 1';
  const waking = { text: '<woken>\nn5 news-of-5\n</woken>' };
  const card = message('12', 'bot', '📡 I waited for an event.\n> n5');
  const more: Partial<AgentEvent>[] = [
    { event: 'prompt', text: asking },
    { event: 'call', text: 'result: URL', input: { description: 'n5' } },
    { event: 'prompt', text: '', blocks: [waking] },
    { event: 'prompt', text: limited },
    { event: 'limit' },
    { event: 'prompt', text: '', interrupted: true },
  ];
  run.log.push(
    ...more.map((entry) => ({ sessionId: 's', pid: 3, at: 30, ...entry }) as AgentEvent),
  );
  run.records.posts.push({ note: 'n5', status: 202, at: 31 });
  run.messages.push(
    message('10', 'alice', asking, ['🆗']),
    message('11', 'bot', 'echo: m5'),
    card,
    message('13', 'bot', '📡 The event came: n5\nheard: n5'),
    message('14', 'alice', limited, ['🆗']),
    message('15', 'bot', 'echo: m6\ncontinuing'),
  );
  return { ...run, waking, card };
}

test('a run in which each wait ends once passes', () => {
  expect(check(runWithWaits().records)).toEqual([]);
});

test.each<[string, string, (run: ReturnType<typeof runWithWaits>) => unknown]>([
  ['a wait that is forgotten', 'never woken', ({ log }) => log.splice(12, 1)],
  ['a second waking', 'woken twice', ({ log }) => log.push({ ...log[12]! })],
  ['a waking with no reply', 'wrong text', ({ messages }) => messages.splice(12, 1)],
  ['a doubled card', 'wrong cards', ({ messages, card }) => messages.push(card)],
  ['a card that stays open', 'stuck button', ({ card }) => card.buttons.push('Cancel')],
  ['a timeout after a POST', 'event lost', ({ waking }) => (waking.text = '<woken> n5')],
  ['a URL that is unknown', 'event refused', ({ records }) => (records.posts[0]!.status = 404)],
  ['a parked turn that never goes on', 'left at a limit', ({ log }) => log.pop()],
])('%s is found', (_, rule, doctor) => {
  const run = runWithWaits();
  doctor(run);
  expect(rulesBrokenIn(run.records)).toContain(rule);
});
