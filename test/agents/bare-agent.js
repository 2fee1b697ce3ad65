// An agent that differs from the scripted one where the protocol lets it. It can resume a session
// but not load one, and it asks with the request id that a prompt names, or else the prompt's own.
import { createInterface } from 'node:readline';

const sessionId = 'only';
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));

function say(text) {
  const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } };
  send({ method: 'session/update', params: { sessionId, update } });
}

let promptId;
for await (const line of createInterface(process.stdin)) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === 'initialize') {
    const agentCapabilities = { sessionCapabilities: { resume: {} } };
    send({ id, result: { protocolVersion: 1, agentCapabilities } });
  } else if (method === 'session/new') {
    send({ id, result: { sessionId } });
  } else if (method === 'session/resume') {
    say('old answer');
    send({ id, result: {} });
  } else if (method === 'session/prompt') {
    promptId = id;
    const { requestId = id, kinds } = JSON.parse(params.prompt.at(-1).text);
    const options = kinds.map((kind) => ({ optionId: `x-${kind}`, name: kind, kind }));
    const toolCall = { toolCallId: 'call', title: 'make' };
    send({
      id: requestId,
      method: 'session/request_permission',
      params: { sessionId, toolCall, options },
    });
  } else if (result) {
    say(JSON.stringify({ id: id === promptId ? 'the prompt’s' : id, result }));
    send({ id: promptId, result: { stopReason: 'end_turn' } });
  }
}
