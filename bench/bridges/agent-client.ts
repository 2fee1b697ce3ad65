import { spawn } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import type { AgentCommand } from './setup.ts';

interface Hearer {
  onText(text: string): void;
  /** Resolves once a person has allowed the tool call. */
  ask?(): Promise<void>;
}

export type AgentClient = Awaited<ReturnType<typeof startAgent>>;

/** The least that a bridge needs of ACP: one process, with a session for each thread. */
export async function startAgent({ command, args, working_dir: cwd, env }: AgentCommand) {
  const child = spawn(command, args, {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const close = () => void child.kill();
  process.setMaxListeners(0).on('exit', close);
  const hearers = new Map<string, Hearer>();
  const sessions = new Map<string, string>();
  const { agent } = acp
    .client({ name: 'bench' })
    .onNotification('session/update', ({ params: { sessionId, update } }) => {
      if (update.sessionUpdate !== 'agent_message_chunk' || update.content.type !== 'text') return;
      hearers.get(sessionId)?.onText(update.content.text);
    })
    .onRequest('session/request_permission', async ({ params }) => {
      await hearers.get(params.sessionId)?.ask?.();
      return { outcome: { outcome: 'selected', optionId: params.options[0]!.optionId } };
    })
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  await agent.request('initialize', { protocolVersion: 1, clientCapabilities: {} });

  return {
    async prompt(thread: string, text: string, hearer: Hearer): Promise<void> {
      const sessionId =
        sessions.get(thread) ??
        (await agent.request('session/new', { cwd, mcpServers: [] })).sessionId;
      sessions.set(thread, sessionId);
      hearers.set(sessionId, hearer);
      await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    },
    cancel: (thread: string) =>
      agent.notify('session/cancel', { sessionId: sessions.get(thread)! }),
    close,
  };
}
