import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { RequestError } from '@agentclientprotocol/sdk';
import { limitIn, signOfError } from '../../src/agents/limits.ts';
import { prompt, SECRET, startRig } from './rig.ts';

const NOW = Date.parse('2027-01-05T21:00:00Z');
const zone = 'Europe/Berlin';

const failing = (code: number, message: string, data?: unknown) => {
  const sign = signOfError(new RequestError(code, message, data), NOW);
  return sign && limitIn(sign, { name: '', zone });
};
const saying = (name: string) => (text: string) =>
  limitIn({ source: 'answer', text, at: NOW }, { name, zone });
const claude = (text: string, errorKind = 'rate_limit') =>
  failing(-32603, `Internal error: ${text}`, { errorKind });
const openCode = (text: string) =>
  failing(-32603, `Internal error: ${text}`, { service: 'session', errorName: 'APIError' });
const kiro = (text: string) =>
  failing(-32603, 'Internal error', `Encountered an error in the response stream: ${text}`);
const gemini = (text: string) => failing(429, text);
const codexError = (text: string) => failing(-32003, text);
const codex = saying('@agentclientprotocol/codex-acp');
const copilot = saying('Copilot');
const cursor = saying('');

const QUOTA = 'You exceeded your current quota, please check your plan and billing details.';
const NO_FUNDS = `${QUOTA} For more information on this error, read the docs: https://platform.openai.com/docs/guides/error-codes/api-errors.`;
const PER_MINUTE =
  'Rate limit reached for gpt-4.1 in organization org-x on tokens per min (TPM): Limit 30000, Used 29000, Requested 2000. Please try again in';
const TOO_LARGE =
  'Request too large for gpt-4.1 in organization org-x on tokens per min (TPM): Limit 30000, Requested 50000. Visit https://platform.openai.com/account/rate-limits to learn more.';
const GAVE_UP =
  'Error: Failed to get response from the AI model; retried 5 times (total retry wait time: 5.66 seconds) Last error:';
const CODEX_429 = 'exceeded retry limit, last status: 429 Too Many Requests';

type Agent = (text: string) => ReturnType<typeof limitIn>;

function expectLimit(agent: Agent, text: string, time?: string) {
  const resetAt = time && Date.parse(`2027-01-${time}Z`);
  expect(agent(text)).toEqual({ words: expect.any(String), resetAt });
}

describe('a limit, with the time that it names', () => {
  // The frames are the real agents', around the words of a mock model.
  // prettier-ignore
  test.each<[Agent, string, string | undefined]>([
    [claude, "You've hit your 5-hour limit · resets 12:04am (Europe/Berlin)", '05T23:05'],
    [claude, "You've hit your weekly limit · resets Jan 9, 12:04am (Europe/Berlin)", '08T23:05'],
    [claude, 'API Error: Request rejected (429) · Rate limited', undefined],
    [claude, 'API Error: Server is temporarily limiting requests (not your usage limit) · Rate limited', undefined],
    [codexError, 'You’ve hit your usage limit. Visit https://chatgpt.com/settings/usage to purchase more credits or try again at Jan 9th, 2027 12:04 AM.', '08T23:05'],
    [codex, `${CODEX_429}\n\n`, undefined],
    [codex, `rate limit exceeded: ${PER_MINUTE} 0.2s.\n\n`, '05T21:00:00.200'],
    [gemini, 'You have exhausted your daily quota on this model.', undefined],
    [gemini, 'You have exhausted your capacity on this model. Your quota will reset after 2h5m3s.', '05T23:05:03'],
    [gemini, `${QUOTA} Please retry in 1.2s.`, '05T21:00:01.200'],
    [copilot, `Error: 429 ${PER_MINUTE} 2h5m0s.`, '05T23:05'],
    [copilot, `${GAVE_UP} 429 slow down`, undefined],
    [openCode, `${PER_MINUTE} 1.5s.`, '05T21:00:01.500'],
    [openCode, 'The usage limit has been reached', undefined],
  ])('seen in a run %#', expectLimit);

  // prettier-ignore
  test.each<[Agent, string, string | undefined]>([
    [claude, "You're out of extra usage · resets 3pm (America/New_York)", '06T20:01'],
    [codexError, 'You’ve hit your usage limit. Try again at 11:30 PM.', '05T22:31'],
    [gemini, 'Rate limit exceeded. Try again later.', undefined],
    [copilot, "Error: You've hit your session rate limit. Please wait for your limit to reset in 2 hours 5 minutes.", '05T23:05'],
    [copilot, "Error: You've reached your weekly rate limit. Please wait for your limit to reset on January 11, 2027 at 1:00 AM", '11T00:01'],
    [copilot, "Error: Sorry, you've hit a rate limit that restricts the number of Copilot model requests you can make within a specific time period. Please try again in 58 hours.", '08T07:00'],
    [kiro, 'The request was throttled by the service (request_id: 07bdd779)', undefined],
    [kiro, "You've reached your monthly usage limit. Please return next month to continue building.", undefined],
    [cursor, '\n\nError: RetriableError: [resource_exhausted] Error', undefined],
  ])("pieced together from the agent's source or public reports %#", expectLimit);

  test("read in the source of Claude Code's and Codex's adapters: an exact time", () => {
    const resetsAt = '2027-01-05T23:04:30.000Z';
    expect(failing(-32003, 'Quota exceeded', { poolId: 'plan', resetsAt })).toEqual({
      words: 'Quota exceeded',
      resetAt: Date.parse(resetsAt),
    });
  });

  test("leaves out the agent's frame", () => {
    expect(copilot(`${GAVE_UP} 429 slow down`)?.words).toBe('429 slow down');
    expect(openCode('Too Many Requests')?.words).toBe('Too Many Requests');
  });
});

describe('no limit', () => {
  // prettier-ignore
  test.each<[Agent, string]>([
    [claude, 'API Error: Usage credits required for 1M context · turn on usage credits'],
    [(text) => claude(text, 'billing_error'), 'Credit balance is too low'],
    [(text) => claude(text, 'unknown'), 'API Error: 400 You have reached your specified API usage limits. You will regain access on 2027-02-01 at 00:00 UTC.'],
    [(text) => claude(text, 'invalid_request'), 'Prompt is too long'],
    [codexError, 'Quota exceeded. Check your plan and billing details.'],
    [codexError, 'To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/explore/plus.'],
    [codex, "Codex ran out of room in the model's context window.\n\n"],
    [gemini, 'Your prepayment credits are depleted. Please go to AI Studio at https://ai.studio/projects to manage your project and billing.'],
    [gemini, `${QUOTA}\n* Quota exceeded for metric: generativelanguage.googleapis.com/generate_content_free_tier_requests, limit: 0`],
    [copilot, `${GAVE_UP} 429 ${NO_FUNDS}`],
    [copilot, `${GAVE_UP} 429 ${TOO_LARGE}`],
    [copilot, 'Error: 402 You have no quota'],
    [copilot, 'Error: Authentication failed with provider at http://127.0.0.1:43309/v1 (HTTP 401).'],
    [openCode, NO_FUNDS],
    [openCode, TOO_LARGE],
    [openCode, 'Incorrect API key provided'],
  ])('money, a login or size, seen in a run %#', (agent, text) => {
    expect(agent(text)).toBeUndefined();
  });

  test.each<[Agent, string]>([
    [claude, 'Your org is out of usage · add funds to continue'],
    [claude, "Your seat type doesn't include extra usage"],
    [claude, "Your group's usage limit is set to $0"],
    [copilot, "Error: You've reached your additional usage limit for your plan."],
    [cursor, '\n\nUpgrade your plan to continue'],
    [(text) => failing(-32000, text), 'Log in for a higher rate limit'],
  ])('money or a login, not seen in a run %#', (agent, text) => {
    expect(agent(text)).toBeUndefined();
  });

  test.each<[Agent, string]>([
    [codex, `The log says: ${CODEX_429}`],
    [codex, `${CODEX_429}\n\nThat is why the job failed.`],
    [copilot, 'You hit a rate limit (429). Try again in 2 hours.'],
    [saying('gemini-cli'), 'Error: 429 Too Many Requests'],
  ])('an answer that talks about one %#', (agent, text) => {
    expect(agent(text)).toBeUndefined();
  });
});

describe('a turn', () => {
  let rig: Awaited<ReturnType<typeof startRig>>;
  beforeAll(async () => void (rig = await startRig({ pool: { stall_timeout_secs: 3 } })));
  afterAll(() => rig[Symbol.asyncDispose]());

  const outcomeOf = async (...lines: string[]) => (await rig.say(lines.join('\n'))).outcome;
  const update = (value: object) => `!update ${JSON.stringify(value)}`;
  const chunk = (text: string, messageId?: string) =>
    update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text }, messageId });
  const EXHAUSTED = 'Error: RetriableError: [resource_exhausted] Error';
  const retry = update({
    sessionUpdate: 'session_info_update',
    _meta: { codex: { error: { additionalDetails: CODEX_429, willRetry: true } } },
  });

  test('ends as limited, and the session goes on', async () => {
    const before = Date.now();
    const { outcome, id } = await rig.say('!limit 3600');
    expect(outcome).toMatchObject({ kind: 'limited', reason: expect.stringMatching(/hit your/) });
    expect(Reflect.get(outcome, 'resetAt')).toBeGreaterThanOrEqual(before + 3_600_000);
    expect(await rig.say('hello', 'a', id)).toMatchObject({
      origin: 'live',
      outcome: { kind: 'finished' },
    });
  });

  test('gives a short reason on one line, with no secret', async () => {
    const message = `Key ${SECRET}\nis over its limit. ${'Sorry. '.repeat(100)}`;
    const outcome = await outcomeOf(`!error ${JSON.stringify({ code: 429, message })}`);
    expect(outcome).toEqual({ kind: 'limited', reason: expect.stringMatching(/^Key .{295}…$/) });
    expect(JSON.stringify(outcome)).not.toContain(SECRET);
  });

  test("is limited by an agent's own last message, and not by a model's", async () => {
    expect((await outcomeOf(chunk('So far'), chunk(`\n\n${EXHAUSTED}`))).kind).toBe('limited');
    expect((await outcomeOf(chunk('It said: '), chunk(EXHAUSTED))).kind).toBe('finished');
    expect((await outcomeOf(chunk(EXHAUSTED, 'message-1'))).kind).toBe('finished');
    expect((await outcomeOf(chunk(EXHAUSTED), '!tool read A file')).kind).toBe('finished');
  });

  test('is limited when Codex waits long to retry, and not once a retry has worked', async () => {
    expect(await outcomeOf(retry, '!gate never')).toEqual({ kind: 'limited', reason: CODEX_429 });
    expect((await outcomeOf(retry, '!think', '!sleep 2000')).kind).toBe('finished');
  });

  test("is limited when OpenCode's log shows a long wait, counted from that line", async () => {
    using lease = await rig.acquire();
    const at = Date.now() + 1000;
    const line = `timestamp=${new Date(at).toISOString()} level=ERROR run=f401c6b6 message="stream error" providerID=mock modelID=m1 session.id=${lease.session.id} small=false agent=build mode=primary error.error="AI_APICallError: Usage limit reached. Resets in 2hr 5min."`;
    expect(await prompt(lease.session, `!stderr ${line}\\n\n!gate never`).outcome).toEqual({
      kind: 'limited',
      reason: 'Usage limit reached. Resets in 2hr 5min.',
      resetAt: at + 7_500_000,
    });
  });

  test("keeps OpenCode's log out of a failure", async () => {
    const outcome = await outcomeOf('!stderr timestamp=now level=ERROR stack\\n', '!crash Oh no');
    expect(outcome).toEqual({ kind: 'failed', reason: expect.stringContaining('output: Oh no') });
  });
});
