// If this fails, an upgrade would strand what is running. CONTRIBUTING.md says what to do.
import { cpSync, mkdtempDisposableSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, test } from '@jest/globals';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { pino } from 'pino';
import manifest from '../../package.json' with { type: 'json' };
import { Store } from '../../src/gateways/web/store.ts';
import { workflowBundle } from '../../src/temporal/bundle.ts';
import { SigningCodec } from '../../src/temporal/codec.ts';
import { Journal } from '../../src/turns/journal.ts';
import * as workflows from '../../src/workflows/index.ts';
import { KEY, readHistories } from './recording.ts';

const VERSIONS = readdirSync(import.meta.dirname, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

const historiesOf = (version: string) => readHistories(join(import.meta.dirname, version));

/** A copy, because opening a database may migrate it. */
function stateOf(version: string) {
  const dir = mkdtempDisposableSync(join(tmpdir(), 'upgrades-'));
  cpSync(join(import.meta.dirname, version, 'state'), dir.path, { recursive: true });
  return dir;
}

function endedTurns(stateDir: string): string[] {
  using database = new DatabaseSync(join(stateDir, 'turns.db'));
  const rows = database.prepare('SELECT id FROM turns WHERE report IS NOT NULL').all();
  return rows.map(({ id }) => String(id));
}

test('this version has been recorded', () => {
  expect(VERSIONS).toContain(manifest.version);
});

test('every workflow has a recorded history', () => {
  const recorded = new Set(VERSIONS.flatMap(historiesOf).map(({ type }) => type));
  expect(Object.keys(workflows).filter((type) => !recorded.has(type))).toEqual([]);
});

describe.each(VERSIONS)('after an upgrade from %s', (version) => {
  test('every workflow goes on, and every signature holds', async () => {
    // oxlint-disable-next-line no-underscore-dangle -- the SDK has no other way to ask
    if (!Runtime._instance) Runtime.install({ logger: new DefaultLogger('ERROR') });
    const dropped: string[] = [];
    const codec = new SigningCodec(KEY, pino({}, { write: (line) => dropped.push(line) }));
    const options = {
      workflowBundle: await workflowBundle(),
      dataConverter: { payloadCodecs: [codec] },
    };
    const histories = historiesOf(version);
    const results = await Array.fromAsync(Worker.runReplayHistories(options, histories));

    const failures = results.flatMap(({ error }, index) =>
      error ? `${histories[index]?.file}: ${error.message}` : [],
    );
    expect(failures).toEqual([]);
    expect(results).toHaveLength(histories.length);
    expect(dropped).toEqual([]);
  }, 120_000);

  test('the journal knows how far an interrupted turn had come', () => {
    using dir = stateOf(version);
    using journal = new Journal(dir.path);
    const pages = new Map(
      journal.unsettled().map((order) => [order.prompts[0]?.text, journal.open(order, '').past]),
    );
    expect([...pages.keys()]).toContain('!ask deploy');
    const notes = pages.get('!say half way\n!gate never');
    expect(notes).toContainEqual({ kind: 'sent', sessionId: expect.any(String) });
    const reply = notes?.flatMap((note) => (note.kind === 'reply' ? note.entry : []));
    expect(reply).toContainEqual({ kind: 'posted', part: 0, id: expect.any(String) });
    expect(JSON.stringify(reply?.filter(({ kind }) => kind === 'update'))).toContain('half way');
  });

  test('the journal has the reports of the turns that ended', () => {
    using dir = stateOf(version);
    const ids = endedTurns(dir.path);
    using journal = new Journal(dir.path);
    const kinds = new Set(ids.map((id) => journal.report(id)?.kind));
    expect([...kinds]).toEqual(['ended']);
  });

  test('the browser chat has its threads, messages and files', () => {
    using dir = stateOf(version);
    using store = new Store(dir.path);
    const changes = store.changes(0, 1000);
    const states = changes.flatMap((change) => ('thread' in change ? change.thread.state : []));
    expect(states.toSorted()).toEqual(['deleted', 'idle', 'idle']);

    const messages = changes.flatMap((change) => ('message' in change ? change.message : []));
    const [asked, answer] = messages.toSorted((a, b) => a.at - b.at).slice(-2);
    expect(JSON.stringify(asked?.post)).toContain('keep this');
    expect(JSON.stringify(answer?.post)).toContain('echo: keep this');
    expect(Buffer.from(store.file(asked!.files[0]!.id)!).toString()).toBe('some notes');
  });
});
