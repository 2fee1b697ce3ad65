import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { plain } from '../chat/post.ts';
import type { Report, WorkRequest } from '../contracts/workspaces.ts';
import { askAboutWork } from '../temporal/workspaces.ts';
import type { Answer, Call, Command, Feature } from './command.ts';
import { NO_THREAD } from './signalling.ts';

/** What a thread has changed in its project, and the way to bring it home. */
export const WORKSPACE: Feature = {
  commands: [
    command('diff', 'See what this thread has changed, with a patch file.', diff),
    command('merge', 'Bring this thread’s changes into the project’s own branch.', merge),
  ],
};

type Work = (call: Call, request: WorkRequest) => Promise<Answer>;

function command(name: string, description: string, work: Work): Command {
  return {
    name,
    description,
    role: 'prompter',
    async run(call) {
      // Git may take a while, and the thread's messages must not wait for that.
      call.followUp(inProject(call, work));
      return undefined;
    },
  };
}

async function inProject(call: Call, work: Work): Promise<Answer> {
  const { thread, threads, at } = call;
  const status = thread && (await threads.status(thread));
  if (!status) return plain(NO_THREAD);
  const { project, host, agent, title } = status;
  if (!project) return plain('That works in a project’s thread. /project open makes a project.');
  return work(call, { project, thread, host: host ?? project.host, agent, title, at });
}

async function diff(call: Call, request: WorkRequest): Promise<Answer> {
  const outcome = await askAboutWork(call.temporal, 'diffWork', call.eventId, request);
  if (!outcome.ok) return plain(outcome.reason);
  if (outcome.patch === undefined) return show(outcome);
  const data = await promisify(gunzip)(Buffer.from(outcome.patch, 'base64'));
  return { ...show(outcome), file: { name: `thread-${request.thread.rootId}.patch`, data } };
}

async function merge(call: Call, request: WorkRequest): Promise<Answer> {
  const outcome = await askAboutWork(call.temporal, 'mergeWork', call.eventId, request);
  return outcome.ok ? show(outcome) : plain(outcome.reason);
}

function show({ headline, files }: Report): Answer {
  const { blocks } = plain(headline);
  return { blocks: files ? [...blocks, { kind: 'code', text: files }] : blocks };
}
