import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { SetupError } from '../../config/setup-error.ts';

/** The file's version is the number of these that it has had. Add to the list, and change none. */
const MIGRATIONS = [
  `CREATE TABLE threads (
     id TEXT PRIMARY KEY, revision INTEGER NOT NULL, title TEXT NOT NULL, at INTEGER NOT NULL,
     working INTEGER NOT NULL DEFAULT 0, deleted INTEGER NOT NULL DEFAULT 0
   ) STRICT;
   CREATE TABLE messages (
     position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, thread TEXT NOT NULL,
     revision INTEGER NOT NULL, at INTEGER NOT NULL, author TEXT NOT NULL, post TEXT,
     files TEXT NOT NULL, reactions TEXT NOT NULL DEFAULT '[]', owed INTEGER NOT NULL,
     asks INTEGER AS (post ->> '$.buttons[0]' IS NOT NULL AND post ->> '$.notify[0]' IS NOT NULL)
   ) STRICT;
   CREATE TABLE files (
     id TEXT PRIMARY KEY, message TEXT NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
     data BLOB NOT NULL
   ) STRICT;
   CREATE INDEX threads_by_revision ON threads (revision);
   CREATE INDEX messages_by_revision ON messages (revision);
   CREATE INDEX messages_by_thread ON messages (thread);
   CREATE INDEX messages_asking ON messages (thread, asks) WHERE asks = 1;
   CREATE INDEX messages_owed ON messages (at) WHERE owed;
   CREATE INDEX files_by_message ON files (message);`,
];

export function openDatabase(stateDir: string): DatabaseSync {
  const file = join(stateDir, 'chat.db');
  using onFailure = new DisposableStack();
  const db = onFailure.use(new DatabaseSync(file));
  const version = Number(db.prepare('PRAGMA user_version').get()?.user_version);
  if (version > MIGRATIONS.length) {
    throw new SetupError(
      `${file} was written by a newer longthread. Upgrade longthread, or set [http] console = false.`,
    );
  }
  db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST');
  for (const [index, migration] of MIGRATIONS.entries().drop(version)) {
    transact(db, () => db.exec(`${migration} PRAGMA user_version = ${index + 1}`));
  }
  onFailure.move();
  return db;
}

export function transact(db: DatabaseSync, write: () => void): void {
  db.exec('BEGIN');
  try {
    write();
    db.exec('COMMIT');
  } finally {
    if (db.isTransaction) db.exec('ROLLBACK');
  }
}

/** Makes writes outlast a power cut, and not only a crash: https://sqlite.org/pragma.html#pragma_synchronous */
export function flushing(db: DatabaseSync): Disposable {
  db.exec('PRAGMA synchronous = FULL');
  return { [Symbol.dispose]: () => db.exec('PRAGMA synchronous = NORMAL') };
}
