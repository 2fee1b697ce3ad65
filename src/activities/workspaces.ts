import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { cancellationSignal } from '@temporalio/activity';
import { threadKey } from '../contracts/ids.ts';
import {
  FolderRequest,
  WorkRequest,
  type Outcome,
  type WorkspaceActivities,
} from '../contracts/workspaces.ts';
import { WorkspaceError, type ThreadInProject } from '../workspaces/index.ts';
import { keepAlive } from './heartbeat.ts';
import type { ActivityParts } from './parts.ts';

export function workspaceActivities(parts: ActivityParts): WorkspaceActivities {
  const { workspaces, host, threads, settings, mask } = parts;

  function threadOf({ project, thread, agent }: WorkRequest): ThreadInProject {
    return { project, thread: threadKey(thread), agent: agentNamed(agent) };
  }

  function agentNamed(name: string): ThreadInProject['agent'] {
    const agent = settings.agents[name];
    if (!agent) throw new WorkspaceError(`The host ${host.name} has no agent “${name}”.`);
    return agent;
  }

  return {
    prepareFolder: (given) =>
      outcomeOf(async () => {
        const request = FolderRequest.parse(given);
        const agent = agentNamed(settings.default_agent);
        const folder = await workspaces.prepare(request, agent, cancellationSignal());
        return { ...folder, host: host.name };
      }),

    diffWork: (given) =>
      outcomeOf(async () => {
        const thread = threadOf(WorkRequest.parse(given));
        const { patch, ...report } = await workspaces.diff(thread, cancellationSignal());
        const packed = patch ? await promisify(gzip)(mask.text(patch)) : undefined;
        return { ...report, patch: packed?.toString('base64') };
      }),

    mergeWork: (given) =>
      outcomeOf(() => {
        const request = WorkRequest.parse(given);
        return workspaces.merge(threadOf(request), {
          title: mask.text(request.title),
          at: request.at,
          isWorking: async () => (await threads.status(request.thread))?.turnId !== undefined,
        });
      }),
  };
}

async function outcomeOf<T>(work: () => Promise<T>): Promise<Outcome<T>> {
  using _ = keepAlive();
  try {
    return { ok: true, ...(await work()) };
  } catch (error) {
    if (!(error instanceof WorkspaceError)) throw error;
    return { ok: false, reason: error.message };
  }
}
