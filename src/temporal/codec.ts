import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Payload, PayloadCodec, SerializationContext } from '@temporalio/common';
import type { Logger } from 'pino';

const SIGNATURE = 'longthread-signature';

/**
 * A Schedule signs its arguments once, and the server adds the time to the id of each run:
 * https://docs.temporal.io/schedule#action. Only cron jobs are allowed this, or a thread's payloads
 * could be copied into a second workflow that is named like a run.
 */
const CRON_RUN = /^([^:]+:cron:.+)-\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/;

/**
 * Signs every payload, so that reaching Temporal's port is not enough to prompt an agent or approve
 * a command. The signature is one more metadata field, which leaves the data readable in the UI.
 *
 * A payload that fails the check decodes to `undefined`. Throwing instead would fail the workflow
 * task for ever, and one stray signal could then stop a thread.
 */
export class SigningCodec implements PayloadCodec {
  readonly #key: string;
  readonly #log: Logger;

  constructor(key: string, log: Logger) {
    this.#key = key;
    this.#log = log;
  }

  async encode(payloads: Payload[], context?: SerializationContext): Promise<Payload[]> {
    return payloads.map((payload) => ({
      data: payload.data,
      metadata: { ...payload.metadata, [SIGNATURE]: this.#sign(payload, context) },
    }));
  }

  async decode(payloads: Payload[], context?: SerializationContext): Promise<Payload[]> {
    return payloads.map(({ data, metadata: signed }) => {
      const { [SIGNATURE]: signature, ...metadata } = signed ?? {};
      if (signature && this.#verify({ data, metadata }, signature, context)) {
        return { data, metadata };
      }
      // A Schedule hands each run the empty result of the one before, signed for that one.
      if (data?.length) {
        this.#log.warn({ context }, 'Dropped a Temporal payload that lacks our signature');
      }
      return { metadata: { encoding: Buffer.from('binary/null') } };
    });
  }

  #verify(payload: Payload, signature: Uint8Array, context?: SerializationContext): boolean {
    const expected = this.#sign(payload, context);
    if (expected.length === signature.length && timingSafeEqual(expected, signature)) return true;
    if (context?.type !== 'workflow') return false;
    const workflowId = CRON_RUN.exec(context.workflowId)?.[1];
    return workflowId !== undefined && this.#verify(payload, signature, { ...context, workflowId });
  }

  #sign({ data, metadata }: Payload, context?: SerializationContext): Uint8Array {
    const fields = Object.entries(metadata ?? {})
      .map(([name, value]) => JSON.stringify([name, Buffer.from(value).toString('base64')]))
      .toSorted();
    const hmac = createHmac('sha256', this.#key)
      .update(JSON.stringify([owner(context), fields]))
      // In a history, an empty payload's data is a plain array.
      .update(data?.length ? data : '');
    return Buffer.from(hmac.digest('base64url'));
  }
}

/**
 * What a signature is good for. An activity's result holds an agent's words, so it must not pass as
 * a signal to its workflow, or as the result of another activity.
 */
function owner(context?: SerializationContext): (string | undefined)[] {
  switch (context?.type) {
    case 'workflow':
      return [context.type, context.workflowId];
    case 'activity':
      return [context.type, context.workflowId, context.activityId];
    default:
      return [context?.type];
  }
}
