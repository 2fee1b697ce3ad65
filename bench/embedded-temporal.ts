import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { pino } from 'pino';
import { SigningCodec } from '../src/temporal/codec.ts';
import type { Longthread } from '../test/support/longthread.ts';
import type { Lane } from './lane.ts';

/** The default of the `name` setting. */
export const BOT = 'longthread';

/** A client for the Temporal server of a lane's longthread, with its signing key. */
export async function connectTo(lane: Lane): Promise<{ client: Client } & AsyncDisposable> {
  const { stateDir, temporalAddress: address } = lane.bridge as Longthread;
  const key = (await readFile(join(stateDir, 'signing-key'), 'utf8')).trim();
  const connection = await Connection.connect({ address });
  const payloadCodecs = [new SigningCodec(key, pino(process.stderr))];
  return {
    client: new Client({ connection, dataConverter: { payloadCodecs } }),
    [Symbol.asyncDispose]: () => connection.close(),
  };
}
