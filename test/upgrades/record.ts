// `node test/upgrades/record.ts` runs the real program, and keeps its histories and databases in a
// folder named after the version in package.json. It takes under two minutes, and needs git.
import { cpSync, existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { Client } from '@temporalio/client';
import { pino } from 'pino';
import manifest from '../../package.json' with { type: 'json' };
import { SigningCodec } from '../../src/temporal/codec.ts';
import { prepareBridge } from '../support/conversation.ts';
import { startTemporal } from '../support/temporal.ts';
import { anonymize, anonymizeJournal } from './anonymize.ts';
import * as play from './conversations.ts';
import { HOST, KEY, writeHistory } from './recording.ts';

const folder = join(import.meta.dirname, manifest.version);
if (existsSync(folder)) {
  console.error(`${folder} exists. Raise the version, or delete the folder if it is unreleased.`);
  process.exit(1);
}

await using stack = new AsyncDisposableStack();
const server = stack.adopt(await startTemporal(), (env) => env.teardown());
const dataConverter = { payloadCodecs: [new SigningCodec(KEY, pino({ level: 'silent' }))] };
const client = new Client({ connection: server.connection, dataConverter });
const bridge = stack.use(
  await prepareBridge({
    platforms: ['slack', 'web'],
    simulator: { rateLimits: false },
    access: ({ channels }) => ({ allowed_channels: Object.values(channels) }),
    config: { temporal: { address: server.address, signing_key: KEY } },
  }),
);
const { agent, longthread } = bridge;
const slack = bridge.on('slack');
const job = { schedule: '0 0 1 1 *', platform: 'slack', channel: slack.channel, message: 'report' };
const config = {
  ...bridge.config,
  agent: { ...agent.table('--selectors', 'config'), confine: 'off', auth_command: 'true' },
  cron: { jobs: [job] },
};
longthread.configure(config);
mkdirSync(longthread.stateDir);
writeFileSync(join(longthread.stateDir, 'host-name'), HOST);
// Nothing reaches the version's folder until all has gone well.
const draft = join(longthread.dir, 'recording');
mkdirSync(join(draft, 'state'), { recursive: true });

await longthread.start();
play.setReminders(slack);
await play.busyThread(slack);
// On Slack, so many turns would use up the minute's reactions.
await play.waitingThread(bridge.on('web'));
await play.projectThread(slack);
await play.errands(slack, client);
await play.browserThreads(bridge.on('web'), client);
await play.crash(bridge, () => {
  for (const file of ['turns.db', 'chat.db']) {
    using database = new DatabaseSync(join(longthread.stateDir, file), { readOnly: true });
    database.prepare('VACUUM INTO ?').run(join(draft, 'state', file));
  }
  longthread.configure({ ...config, pool: { session_ttl_hours: 0.001 } });
});
await play.sleepingThread(slack, client);
await play.ended(client, 'reminder');

const paths = {
  [realpathSync(longthread.dir)]: '/srv/bot',
  [longthread.dir]: '/srv/bot',
  [agent.dir]: '/srv/agent',
  [process.execPath]: 'node',
  [resolve(import.meta.dirname, '../..')]: '/srv/app',
};
anonymizeJournal(join(draft, 'state/turns.db'), paths);
// The workflow that holds the key's fingerprint has no code.
const runs = await Array.fromAsync(client.workflow.list({ query: "WorkflowType != 'signingKey'" }));
runs.sort((a, b) => a.startTime.getTime() - b.startTime.getTime());
for (const [type, ofType] of Map.groupBy(runs, (run) => run.type)) {
  for (const [index, { workflowId, runId }] of ofType.entries()) {
    const history = await client.workflow.getHandle(workflowId, runId).fetchHistory();
    await anonymize(history, workflowId, paths);
    writeHistory(draft, `${type}-${index + 1}`, history);
  }
}
cpSync(draft, folder, { recursive: true });
console.log(`Recorded ${runs.length} histories in ${folder}.`);
