// The demo's agent: a script that speaks ACP. It has no model, and reads and runs nothing.
import { randomUUID } from 'node:crypto';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { playTour } from './tour.ts';

const [restartLine = ''] = process.argv.slice(2);
const turns = new Map<string, AbortController>();

acp
  .agent({ name: 'scripted-demo' })
  .onRequest('initialize', () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }))
  .onRequest('session/new', () => ({ sessionId: randomUUID() }))
  // The script remembers nothing: after a restart, longthread's own note tells it where it was.
  .onRequest('session/load', () => ({}))
  .onNotification('session/cancel', ({ params }) => turns.get(params.sessionId)?.abort())
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    const turn = new AbortController();
    turns.set(sessionId, turn);
    const text = prompt.map((block) => (block.type === 'text' ? block.text : '')).join('\n');
    try {
      await playTour(text, { client, sessionId, signal: turn.signal, restartLine });
    } catch (error) {
      if (!turn.signal.aborted) throw error;
    }
    return { stopReason: turn.signal.aborted ? 'cancelled' : 'end_turn' };
  })
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
