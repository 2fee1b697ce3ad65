import { randomUUID } from 'node:crypto';
import type { Threads } from '../temporal/threads.ts';
import type { WorkflowLink } from '../turns/host.ts';

export function workflowLink(threads: Threads, host: string): WorkflowLink {
  return {
    async wake({ thread, id }) {
      await threads.tell(thread, {
        kind: 'wake',
        eventId: randomUUID(),
        at: Date.now(),
        turnId: id,
      });
    },
    async isStillOurs({ thread, id }) {
      const status = await threads.status(thread);
      // With no host, the workflow is looking for one, and may choose this one again.
      return status?.turnId === id && (status.host ?? host) === host;
    },
  };
}
