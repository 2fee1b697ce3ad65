import { createHmac } from 'node:crypto';
import { WorkflowNotFoundError, type Client } from '@temporalio/client';
import { SetupError } from '../config/setup-error.ts';

/**
 * With the wrong key every stored payload would look forged, so this refuses to go on. The first
 * start leaves the key's fingerprint in a workflow that no worker polls for. That never closes, and
 * so outlives any retention period.
 */
export async function checkSigningKey(client: Client, name: string, key: string): Promise<void> {
  const workflowId = `${name}:key`;
  const fingerprint = createHmac('sha256', key).update(workflowId).digest('hex');

  async function isMarked(): Promise<boolean> {
    const marker = await client.workflow
      .getHandle(workflowId)
      .describe()
      .catch((error: unknown) => {
        if (error instanceof WorkflowNotFoundError) return undefined;
        throw error;
      });
    if (marker && marker.memo?.fingerprint !== fingerprint) {
      throw new SetupError(
        `Temporal holds the threads of "${name}" under another signing key. Set [temporal] ` +
          'signing_key to that key (it is in the file signing-key, in the state_dir that made them). ' +
          'To start afresh and leave them untouched, give this bot another name.',
      );
    }
    return marker?.status.name === 'RUNNING';
  }

  if (await isMarked()) return;
  await client.workflow.start('signingKey', {
    workflowId,
    taskQueue: workflowId,
    workflowIdConflictPolicy: 'USE_EXISTING',
    memo: { fingerprint },
    staticSummary: 'Remembers which key signs the payloads. It needs no worker; leave it running.',
  });
  // Another host may have got there first.
  await isMarked();
}
