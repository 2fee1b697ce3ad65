import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startDiscord } from '../support/discord/simulator.ts';
import { section } from '../support/longthread.ts';
import { startSlack } from '../support/slack/simulator.ts';
import { check } from './checker.ts';
import { startCluster } from './cluster.ts';
import { EventSender } from './event-sender.ts';
import { figures, tally } from './figures.ts';
import { Killer } from './killer.ts';
import { People } from './people.ts';
import { longScript, plan, type Size } from './plan.ts';
import type { Records } from './records.ts';
import { replayAll } from './replay.ts';

/** A run that looks right is watched this much longer, for a late double. */
const AFTERGLOW_MS = 4_000;
/** A run that looks wrong gets this long to stir: Slack's limits can hold a write for a minute. */
const PATIENCE_MS = 70_000;
const LONGEST_SETTLING_MS = 600_000;

/** Plays one seed, with its files in `dir`, and returns what is to be said of it. */
export async function run(seed: number, size: Size, dir: string) {
  // Slack's own last retries come after minutes, when the run would be over.
  await using slack = await startSlack({ roundTripMs: 30, retryDelaysMs: [0, 5_000, 15_000] });
  await using discord = await startDiscord({ roundTripMs: 30, heartbeatMs: 10_000 });
  using onSlack = new People(slack, seed);
  using onDiscord = new People(discord, seed);
  const people = { slack: onSlack, discord: onDiscord };
  await using cluster = await startCluster(dir, {
    // The grace period is shorter than most turns, so that a SIGTERM hands some over.
    pool: { drain_secs: 1, ...(size.losesHost && { host_timeout_secs: 20 }) },
    // Between them, the platforms try both ways of taking messages that have waited.
    ...section(slack, { message_processing_mode: seed % 2 ? 'per-thread' : 'per-message' }),
    ...section(discord, { message_processing_mode: seed % 2 ? 'per-message' : 'per-thread' }),
  });

  using sender = new EventSender(() => cluster.agentLog());

  const steps = plan(seed, size);
  let spare = steps.length;
  const killer = new Killer(cluster, () => {
    onDiscord.say(spare % size.threads.discord[0], longScript(spare++));
  });
  const records = (): Records => ({
    threads: [...onDiscord.threads(), ...onSlack.threads()],
    clicks: [...onDiscord.clicks, ...onSlack.clicks],
    posts: sender.posts,
    agentLog: cluster.agentLog(),
    kills: killer.kills,
    crashes: cluster.services.flatMap(({ crashes }) => crashes),
    leftOver: [],
  });
  const calls = () => [...discord.calls, ...slack.calls];
  const save = (saved: Records) => {
    writeFileSync(join(dir, 'records.json'), JSON.stringify(saved));
    writeFileSync(join(dir, 'calls.json'), JSON.stringify(calls()));
  };

  const faults: string[] = [];
  const began = Date.now();
  try {
    for (const step of steps) {
      if (step.kind === 'kill') {
        await killer.strike(step);
        continue;
      }
      const { chat } = people[step.platform];
      if (step.kind === 'say') {
        people[step.platform].say(step.thread, step.text);
        await sleep(step.pauseMs);
        continue;
      }
      if (step.kind === 'redeliver') people[step.platform].redeliver(step.back);
      else if (step.kind === 'drop-sockets') chat.dropSockets();
      else chat.fail(step.operation, step.fault, step.times);
      faults.push(...(step.kind === 'fault' ? Array(step.times).fill(step.fault) : [step.kind]));
    }
  } finally {
    save(records());
  }
  const played = Date.now();

  await settle(
    () => cluster.services.every(({ isSteady }) => isSteady) && check(records()).length === 0,
    () => cluster.agentLog().length + calls().length,
  );
  const settled = Date.now();
  const replayed = await replayAll(cluster.server);
  await cluster[Symbol.asyncDispose]();
  const left = cluster.processes();
  for (const { pid } of left) process.kill(pid, 'SIGKILL');

  const final = { ...records(), leftOver: left.map(({ line }) => line) };
  save(final);
  const failedStarts = cluster.services.reduce((sum, each) => sum + each.failedStarts, 0);
  const refusals = calls().filter(({ status }) => status === 429 || status >= 500);
  const lines = [
    ...figures(final),
    `Chat faults set: ${tally(faults)}`,
    `Chat calls: ${calls().length} (${tally(refusals.map(({ status }) => `answered ${status}`))})`,
    `Clicks with no answer: ${onDiscord.unacknowledgedClicks + onSlack.unacknowledgedClicks}`,
    `Starts that gave up and were repeated: ${failedStarts}`,
    `Histories replayed: ${replayed.count}`,
    `Time: ${seconds(played - began)} of chaos, ${seconds(settled - played)} to settle`,
  ];
  return { lines, violations: [...check(final), ...replayed.failures] };
}

/** Waits until all has been well for a moment, or nothing has stirred for a long time. */
async function settle(isWell: () => boolean, activity: () => number): Promise<void> {
  const deadline = Date.now() + LONGEST_SETTLING_MS;
  let [unwellAt, stirredAt, seen] = [Date.now(), Date.now(), activity()];
  while (Date.now() < Math.min(unwellAt + AFTERGLOW_MS, stirredAt + PATIENCE_MS, deadline)) {
    await sleep(500);
    if (!isWell()) unwellAt = Date.now();
    if (activity() !== seen) [stirredAt, seen] = [Date.now(), activity()];
  }
}

const seconds = (ms: number) => `${Math.round(ms / 1000)} s`;
