// `npm run bench -- --help` lists the measures. Tables go to standard output, as Markdown.
import { availableParallelism, cpus, loadavg, release, totalmem, type } from 'node:os';
import { Argument, InvalidArgumentError, Option, program } from 'commander';
import { findTemporalCli } from '../src/temporal/cli.ts';
import { CONTENDERS, OPENCLAWS, type ContenderName } from './contenders.ts';
import { isolate } from './isolation.ts';
import { PLATFORMS, ROUND_TRIP_MS } from './lane.ts';
import { checkout } from './measures/checkout.ts';
import { clicks } from './measures/clicks.ts';
import { commands } from './measures/commands.ts';
import { crowd } from './measures/crowd.ts';
import { exportThread } from './measures/export.ts';
import { firstAnswer } from './measures/first-answer.ts';
import { firstText, workers } from './measures/first-text.ts';
import { openCode } from './measures/opencode.ts';
import { photo } from './measures/photo.ts';
import { project } from './measures/project.ts';
import { recovery } from './measures/recovery.ts';
import { replySize } from './measures/reply-size.ts';
import { sleeping } from './measures/sleeping.ts';
import { soak } from './measures/soak.ts';
import { startUp } from './measures/start-up.ts';
import { streaming } from './measures/streaming.ts';
import { hasOpenClaw, installOpenClaw } from './openclaw/install.ts';
import { installIn, isInstalled } from './packages.ts';
import { HAS_PROC } from './processes.ts';
import type { Run } from './run.ts';

interface Measure {
  about: string;
  take(run: Run): Promise<void> | void;
  /** Runs only when it is named. */
  heavy?: boolean;
  needsProc?: boolean;
  /** Runs only by itself, as the others are kept off the network. */
  needsNetwork?: boolean;
}

const MEASURES: Record<string, Measure> = {
  'first-text': { take: firstText, about: 'added delay, for a follow-up and a new thread' },
  workers: { take: workers, about: 'the same, with a gateway and two workers apart' },
  opencode: { take: openCode, about: 'mention to first text, with real OpenCode' },
  streaming: { take: streaming, about: 'last token to whole reply; age of the text on screen' },
  clicks: { take: clicks, about: 'a Stop or an approval, from the click to the agent' },
  commands: { take: commands, about: 'every command and console page, with one thread' },
  crowd: { take: crowd, about: '50 threads (--count) that stream at once', needsProc: true },
  export: { take: exportThread, about: 'an export of 5,000 messages, beside a stream' },
  photo: { take: photo, about: 'a photo of 24 megapixels, beside a stream' },
  'reply-size': { take: replySize, about: 'CPU for replies of 10 KB, 100 KB and 1 MB' },
  checkout: { take: checkout, about: 'a thread’s worktree of 20,000 files (--count)' },
  project: { take: project, about: 'first text in a project of 20,000 files (--count)' },
  recovery: { take: recovery, about: 'how soon a reply goes on after a kill' },
  'start-up': {
    take: startUp,
    about: 'start to ready, from a new dist/; idle memory',
    needsProc: true,
  },
  sleeping: {
    take: sleeping,
    about: '10,000 threads (--count), commands too',
    heavy: true,
    needsProc: true,
  },
  soak: { take: soak, about: '5,000 turns (--count)', heavy: true, needsProc: true },
  'first-answer': {
    take: firstAnswer,
    about: 'a fresh clone to the first answer',
    heavy: true,
    needsNetwork: true,
  },
};

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function several(flags: string, about: string, table: object): Option {
  return new Option(flags, about).choices(Object.keys(table)).default(Object.keys(table), 'all');
}

const listing = Object.entries(MEASURES).map(
  ([name, { about, heavy }]) => `  ${name.padEnd(14)}${about}${heavy ? '; only when named' : ''}`,
);
const options = program
  .name('npm run bench --')
  .addArgument(new Argument('[measures...]').choices(Object.keys(MEASURES)))
  .addOption(several('--platform <names...>', 'where to measure', PLATFORMS))
  .addOption(several('--only <contenders...>', 'whom to measure', CONTENDERS))
  .option('--openclaw', 'install OpenClaw (700 MB) and measure it too, which is slow', false)
  .option('--turns <n>', 'turns, probes or starts, for each contender', positive)
  .option('--count <n>', 'the size of checkout, crowd, project, sleeping and soak', positive)
  .option('--seed <text>', 'picks the think times', '1')
  .option('--serial', 'never let the turns of two contenders overlap (slower)', false)
  .option('--warm', 'let first-answer use your caches of packages and of Temporal', false)
  .addHelpText(
    'after',
    `\nMeasures:\n${listing.join('\n')}\n\nSHOW_LOG=1 shows the bridges' logs. PROFILE=DIR saves longthread's CPU profiles there.`,
  )
  .parse()
  .opts();

const online = program.args.find((name) => MEASURES[name]!.needsNetwork);
if (online && program.args.length > 1)
  program.error(`Run ${online} by itself: it needs the network.`);

const isOpenClaw = (name: ContenderName) => OPENCLAWS.includes(name);
const asked = (options.only as ContenderName[]).filter(
  (name) => options.openclaw || !isOpenClaw(name),
);
const isPeer = (name: ContenderName) => 'isPeer' in CONTENDERS[name];
process.env.TEMPORAL_CLI = await findTemporalCli(process.env, console.error);
function installPeers(): void {
  if (asked.some(isPeer)) installIn(import.meta.dirname, 'the peers');
  if (asked.some(isOpenClaw)) installOpenClaw();
}
const whyNotIsolated = online ? `${online} needs the network` : isolate(installPeers);
const isThere = (name: ContenderName) =>
  isOpenClaw(name) ? hasOpenClaw() : isInstalled(import.meta.dirname);
const leftOut = asked.filter((name) => isPeer(name) && (whyNotIsolated || !isThere(name)));
const run: Run = {
  platforms: options.platform,
  contenders: asked.filter((name) => !leftOut.includes(name)),
  turns: options.turns,
  count: options.count,
  seed: options.seed,
  serial: options.serial,
  warm: options.warm,
};

const load = () => loadavg()[0]!.toFixed(1);
console.log(
  `${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB, ` +
    `${type()} ${release()}, Node.js ${process.versions.node}. Simulated platforms with their rate ` +
    `limits and a round trip of ${ROUND_TRIP_MS} ms. Seed ${run.seed}. Percentiles by nearest rank.\n`,
);
if (leftOut.length > 0)
  console.log(`Left out: ${leftOut.join(', ')}, as ${whyNotIsolated ?? 'the install failed'}.\n`);

const usual = Object.keys(MEASURES).filter((name) => !MEASURES[name]!.heavy);
for (const name of program.args.length > 0 ? program.args : usual) {
  const measure = MEASURES[name]!;
  const [startedAt, loadBefore] = [Date.now(), load()];
  console.log(`## ${name}\n`);
  try {
    if (measure.needsProc && !HAS_PROC) console.log("Left out: it reads Linux's /proc.\n");
    else await measure.take(run);
  } catch (error) {
    console.log('Failed, for the reason on standard error.\n');
    console.error(error);
    process.exitCode = 1;
  }
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  console.log(`Took ${seconds} s. Load average ${loadBefore} before, ${load()} after.\n`);
}
