import { DatabaseSync } from 'node:sqlite';
import type { Payload, SerializationContext } from '@temporalio/common';
import { pino } from 'pino';
import { SigningCodec } from '../../src/temporal/codec.ts';
import { HOST, KEY, type History } from './recording.ts';

/** Takes the recording machine out of a history, in place. `paths` maps its paths to neutral ones. */
export async function anonymize(
  history: History,
  workflowId: string,
  paths: Record<string, string>,
): Promise<void> {
  const codec = new SigningCodec(KEY, pino({ level: 'silent' }));
  const neutral = (text: string) =>
    Object.entries(paths).reduce((rest, [path, other]) => rest.replaceAll(path, other), text);

  // A signature names its owner. Activities are numbered from 1, and each has at least one event.
  const workflow = { type: 'workflow', namespace: 'default', workflowId };
  const activities = history.events!.map((_, index) => ({
    ...workflow,
    type: 'activity',
    activityId: String(index + 1),
  }));
  const owners = [workflow, ...activities] as SerializationContext[];

  async function rewrite(payload: Payload): Promise<void> {
    const text = Buffer.from(payload.data ?? []).toString();
    if (neutral(text) === text) return;
    for (const owner of owners) {
      const [opened] = await codec.decode([payload], owner);
      if (!opened?.data) continue;
      const [signed] = await codec.encode([{ ...opened, data: Buffer.from(neutral(text)) }], owner);
      return void Object.assign(payload, signed);
    }
    throw new Error(`A payload of ${workflowId} holds a path, and cannot be signed again: ${text}`);
  }

  async function visit(node: any): Promise<void> {
    if (node.metadata?.encoding) return rewrite(node);
    for (const [key, value] of Object.entries(node)) {
      if (key === 'stackTrace') node[key] = '';
      else if (key === 'identity') node[key] &&= HOST;
      else if (typeof value === 'string') node[key] = neutral(value);
      else if (value && typeof value === 'object') await visit(value);
    }
  }
  await visit(history);
}

/** The same for a copy of `turns.db`, whose reports name each session's folder. */
export function anonymizeJournal(file: string, paths: Record<string, string>): void {
  using database = new DatabaseSync(file);
  const replace = database.prepare('UPDATE turns SET report = replace(report, ?, ?)');
  for (const [path, other] of Object.entries(paths)) replace.run(path, other);
  database.exec('VACUUM');
}
