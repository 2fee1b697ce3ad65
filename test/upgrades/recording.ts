// What a version's folder holds, for the script that writes it and the test that reads it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { historyFromJSON, historyToJSON } from '@temporalio/common/lib/proto-utils';

export type History = ReturnType<typeof historyFromJSON>;

/** Every recording is signed with it, so that a change to the signatures fails the replay too. */
export const KEY = 'the key of the recorded histories';
export const HOST = 'host-1';

const SUFFIX = '.json.gz';

export function writeHistory(folder: string, name: string, history: History): void {
  const json = JSON.stringify(JSON.parse(historyToJSON(history)));
  writeFileSync(join(folder, name + SUFFIX), gzipSync(json, { level: 9 }));
}

export function readHistories(folder: string) {
  const files = readdirSync(folder).filter((file) => file.endsWith(SUFFIX));
  return files.map((file) => {
    const json = gunzipSync(readFileSync(join(folder, file))).toString();
    const history = historyFromJSON(JSON.parse(json));
    const start = history.events![0]!.workflowExecutionStartedEventAttributes!;
    return { file, history, workflowId: start.workflowId!, type: start.workflowType!.name! };
  });
}
