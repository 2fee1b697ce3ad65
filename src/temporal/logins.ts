import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import {
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
  type WorkflowExecutionDescription,
  type WorkflowHandle,
} from '@temporalio/client';
import { z } from 'zod';
import {
  authWorkflowId,
  LOGIN_INPUT_SIGNAL,
  LOGIN_INPUTS_QUERY,
  LoginInput,
  type LoginRef,
  type LoginRequest,
} from '../contracts/auth.ts';
import { sharedQueue } from '../contracts/ids.ts';
import { throughOutage } from './outage.ts';
import { askWorkflow } from './query.ts';
import type { TemporalAccess } from './threads.ts';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const QUERY_MS = 5_000;

/** What an admin pastes, or picks from a menu. Both travel sealed, as a `code`. */
const AdminEntry = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('code'), code: z.string() }),
  z.object({ kind: z.literal('pick'), value: z.string() }),
]);
export type AdminEntry = z.infer<typeof AdminEntry>;

/** What an admin sends to a running login, in the clear. */
export type AdminInput = AdminEntry | { kind: 'cancel' };

/** `repeat`: this very command has started one. `stale`: it was sent before the last one ended. */
type Start = 'started' | 'busy' | 'repeat' | 'stale';

/** The way to the login workflows. A pasted code passes through Temporal only encrypted. */
export class Logins {
  readonly #access: TemporalAccess;
  readonly #signingKey: string;

  constructor(access: TemporalAccess, signingKey: string) {
    this.#access = access;
    this.#signingKey = signingKey;
  }

  /** A typed command is delivered again after a restart, and must not start a second login. */
  start(request: LoginRequest, { eventId, at }: { eventId: string; at: number }): Promise<Start> {
    const { client, bot } = this.#access;
    const workflowId = authWorkflowId(bot, request.agent);
    return throughOutage(this.#access, async () => {
      const last = await this.#describe(workflowId);
      if (last?.memo?.eventId === eventId) return 'repeat';
      if (at < (last?.closeTime?.getTime() ?? 0)) return 'stale';
      try {
        await client.workflow.start('auth', {
          workflowId,
          taskQueue: sharedQueue(bot),
          args: [request],
          memo: { eventId },
          staticSummary: `Log in ${request.agent}`,
        });
        return 'started';
      } catch (error) {
        if (error instanceof WorkflowExecutionAlreadyStartedError) return 'busy';
        throw error;
      }
    });
  }

  /** Returns false if that login is over. */
  async send(login: LoginRef, input: AdminInput): Promise<boolean> {
    const signal: LoginInput =
      input.kind === 'cancel' ? input : { kind: 'code', sealed: this.#seal(login, input) };
    try {
      await throughOutage(this.#access, () =>
        this.#handle(login).signal(LOGIN_INPUT_SIGNAL, signal),
      );
      return true;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return false;
      throw error;
    }
  }

  /** All that was sent so far, oldest first. */
  async inputs(login: LoginRef): Promise<AdminInput[]> {
    const inputs = await this.#access.client.withDeadline(Date.now() + QUERY_MS, () =>
      askWorkflow(() => this.#handle(login).query(LOGIN_INPUTS_QUERY)),
    );
    return LoginInput.array()
      .parse(inputs)
      .map((input) => (input.kind === 'code' ? this.#open(login, input.sealed) : input));
  }

  async #describe(workflowId: string): Promise<WorkflowExecutionDescription | undefined> {
    try {
      return await this.#access.client.workflow.getHandle(workflowId).describe();
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return undefined;
      throw error;
    }
  }

  #handle({ agent, runId }: LoginRef): WorkflowHandle {
    return this.#access.client.workflow.getHandle(authWorkflowId(this.#access.bot, agent), runId);
  }

  /** Each login has a key of its own, so a code cannot be copied into a later one. */
  #key({ runId }: LoginRef): Uint8Array {
    return new Uint8Array(hkdfSync('sha256', this.#signingKey, runId, 'login code', 32));
  }

  #seal(login: LoginRef, entry: AdminEntry): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key(login), nonce);
    const body = [cipher.update(JSON.stringify(entry)), cipher.final()];
    return Buffer.concat([nonce, ...body, cipher.getAuthTag()]).toString('base64');
  }

  #open(login: LoginRef, sealed: string): AdminEntry {
    const bytes = Buffer.from(sealed, 'base64');
    const decipher = createDecipheriv(CIPHER, this.#key(login), bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    const body = bytes.subarray(NONCE_BYTES, -TAG_BYTES);
    const json = Buffer.concat([decipher.update(body), decipher.final()]).toString();
    return AdminEntry.parse(JSON.parse(json));
  }
}
