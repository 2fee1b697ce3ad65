import { join } from 'node:path';
import { DatabaseSync, type SQLTagStore } from 'node:sqlite';
import { z } from 'zod';
import { EndReport, Question, TurnOrder, type TurnReport } from '../contracts/turn.ts';
import { Gauge, Spend } from '../contracts/usage.ts';
import { ReplyEntry } from '../reply/journal.ts';

/** One thing that a host has done in a turn. These are stored: add kinds, and change none. */
const Note = z.discriminatedUnion('kind', [
  /** Written before the session is opened, so that a crash at any later point is counted. */
  z.object({ kind: z.literal('began') }),
  /** Written before `session/prompt`, so that a prompt is never sent twice. */
  z.object({ kind: z.literal('sent'), sessionId: z.string() }),
  /** The agent has shown that it has the prompt. */
  z.object({ kind: z.literal('worked') }),
  /** The agent has asked a person. */
  z.object({ kind: z.literal('asked') }),
  /** The agent was ended on purpose, so this is not a crash. */
  z.object({ kind: z.literal('paused') }),
  /** The same with `ask_user`, which no new process would call again. */
  z.object({ kind: z.literal('posed'), question: Question }),
  /** The agent has ended its prompt, and the turn goes on when its question is answered. */
  z.object({ kind: z.literal('rested') }),
  /** The chat has this file. */
  z.object({ kind: z.literal('uploaded'), key: z.string() }),
  /** Written before an answer is passed on, so that none is applied twice. */
  z.object({ kind: z.literal('answered'), questionId: z.string() }),
  /** The agent has been given this hurried message. */
  z.object({ kind: z.literal('steered'), messageId: z.string() }),
  /** What the turn has cost so far, and the session's totals that this accounts for. */
  z.object({ kind: z.literal('counted'), gauge: Gauge.optional(), spend: Spend.optional() }),
  z.object({ kind: z.literal('reply'), entry: ReplyEntry }),
]);
export type Note = z.infer<typeof Note>;

/** One turn's part of the journal. */
export interface TurnPage {
  /** What earlier processes noted. */
  readonly past: readonly Note[];
  note(note: Note): void;
  /** The reply is whole. From now on, an order for this turn gets this report. False if one had. */
  end(report: TurnReport): boolean;
  /** Nothing is left to do, so the notes can go. */
  settle(): void;
}

/**
 * What this host has started, on its own disk. Temporal cannot know whether an order reached the
 * agent, and the chat lags behind what the agent has said; the journal knows both. A turn's notes
 * go when it is settled, and its report when the thread's next turn begins.
 */
export class Journal implements Disposable {
  readonly #db: DatabaseSync;
  readonly #sql: SQLTagStore;

  constructor(stateDir: string) {
    this.#db = new DatabaseSync(join(stateDir, 'turns.db'));
    this.#db.exec(`
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = NORMAL;
      PRAGMA secure_delete = FAST;
      CREATE TABLE IF NOT EXISTS turns (id TEXT PRIMARY KEY, thread TEXT, first_order TEXT, report TEXT);
      CREATE INDEX IF NOT EXISTS turns_by_thread ON turns (thread);
      CREATE INDEX IF NOT EXISTS unsettled_turns ON turns (id) WHERE first_order IS NOT NULL;
      CREATE TABLE IF NOT EXISTS notes (turn TEXT, note TEXT);
      CREATE INDEX IF NOT EXISTS notes_by_turn ON notes (turn);
      CREATE TABLE IF NOT EXISTS spending (turn TEXT PRIMARY KEY, project TEXT, day TEXT, cost REAL);
      CREATE INDEX IF NOT EXISTS spending_by_day ON spending (day, project);
    `);
    this.#sql = this.#db.createTagStore();
  }

  open(order: TurnOrder, thread: string): TurnPage {
    const { id } = order;
    const sql = this.#sql;
    const { changes } =
      sql.run`INSERT OR IGNORE INTO turns VALUES (${id}, ${thread}, ${JSON.stringify(order)}, NULL)`;
    // An order for a new turn shows that the workflow has the reports of the earlier ones.
    if (changes) sql.run`DELETE FROM turns WHERE thread = ${thread} AND first_order IS NULL`;
    const rows = sql.all`SELECT note FROM notes WHERE turn = ${id} ORDER BY rowid`;
    return {
      past: rows.map((row) => Note.parse(JSON.parse(String(row.note)))),
      note: (note) => sql.run`INSERT INTO notes VALUES (${id}, ${JSON.stringify(note)})`,
      end: (report) =>
        sql.run`UPDATE turns SET report = ${JSON.stringify(report)} WHERE id = ${id} AND report IS NULL`
          .changes > 0,
      settle: () => this.settle(id),
    };
  }

  report(turnId: string): TurnReport | undefined {
    const report = this.#sql.get`SELECT report FROM turns WHERE id = ${turnId}`?.report;
    return report ? EndReport.parse(JSON.parse(String(report))) : undefined;
  }

  /** The turns that an earlier process left with work to do. */
  unsettled(): TurnOrder[] {
    const rows = this.#sql.all`SELECT first_order FROM turns WHERE first_order IS NOT NULL`;
    return rows.map((row) => TurnOrder.parse(JSON.parse(String(row.first_order))));
  }

  /** What a project's turn has cost so far. It is kept for a week. */
  setSpent(turnId: string, { project, day }: { project: string; day: string }, cost: number): void {
    this.#sql.run`INSERT OR REPLACE INTO spending VALUES (${turnId}, ${project}, ${day}, ${cost})`;
    this.#sql.run`DELETE FROM spending WHERE day < date(${day}, '-7 days')`;
  }

  spent({ project, day }: { project: string; day: string }): number {
    const row = this.#sql
      .get`SELECT round(total(cost), 9) AS cost FROM spending WHERE day = ${day} AND project = ${project}`;
    return Number(row?.cost);
  }

  settle(turnId: string): void {
    this.#sql.run`DELETE FROM notes WHERE turn = ${turnId}`;
    this.#sql.run`UPDATE turns SET first_order = NULL WHERE id = ${turnId}`;
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }
}
