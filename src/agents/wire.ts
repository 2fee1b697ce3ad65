import type { Readable, Writable } from 'node:stream';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import { AgentError } from './errors.ts';

const MAX_LINE_MIB = 64;

/**
 * ACP messages over a child's pipes. The SDK's own `ndJsonStream` tells nobody of a stray line,
 * answers it with an error, and loses a message that follows it on the same line.
 * https://agentclientprotocol.com/protocol/transports#stdio
 */
export function wire(stdin: Writable, stdout: Readable, onStray: (text: string) => void): Stream {
  async function* messages(): AsyncGenerator<AnyMessage> {
    for await (const line of linesOf(stdout)) {
      const start = Math.max(line.search(/\{\s*"/), 0);
      const message = parse(line.slice(start));
      const stray = message ? line.slice(0, start) : line;
      if (stray.trim()) onStray(stray);
      if (message) yield message;
    }
  }
  return {
    readable: ReadableStream.from(messages()),
    writable: new WritableStream({
      write(message) {
        if (stdin.writable) stdin.write(`${JSON.stringify(message)}\n`);
      },
    }),
  };
}

function parse(text: string): AnyMessage | undefined {
  try {
    const message = JSON.parse(text);
    return message?.jsonrpc === '2.0' ? message : undefined;
  } catch {
    return undefined;
  }
}

/** Splits on newlines only: `readline` also splits on U+2028, which a JSON string may hold. */
async function* linesOf(stream: Readable): AsyncGenerator<string> {
  let line = '';
  for await (const chunk of stream.setEncoding('utf8') as AsyncIterable<string>) {
    const [rest, ...starts] = chunk.split('\n');
    line += rest;
    if (line.length > MAX_LINE_MIB * 2 ** 20) {
      throw new AgentError(`The agent sent a message of more than ${MAX_LINE_MIB} MiB.`);
    }
    for (const start of starts) {
      yield line;
      line = start;
    }
  }
  yield line;
}
