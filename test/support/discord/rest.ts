import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { Fault, Operation } from '../simulator.ts';
import type { NewFile } from './files.ts';
import { Refusal } from './model.ts';
import { RateLimits, tooManyRequests, type Answer, type Bucket } from './rate-limits.ts';
import type { World } from './world.ts';

export interface Route {
  method: string;
  /** As in the docs, with `*` for each parameter. */
  path: string;
  operation: Operation;
  bucket?: Bucket | ((body: any) => Bucket | undefined);
  /** The address holds an interaction's token, so the bot's token and limits do not apply. */
  byInteraction?: boolean;
  /** The status of success, if neither 200 nor 204. */
  status?: number;
  handle(call: { params: string[]; query: URLSearchParams } & Payload): unknown;
}

interface Payload {
  body: any;
  files: NewFile[];
}

export interface Call {
  operation: Operation;
  status: number;
  at: number;
  method: string;
  path: string;
  body: any;
}

/** Discord's HTTP API: checks the token and the limits, injects faults, and records each call. */
export class Rest {
  readonly calls: Call[] = [];
  readonly #world: World;
  readonly #routes: (Route & { pattern: RegExp })[];
  readonly #limits: RateLimits | undefined;
  readonly #travel: (step: () => void) => void;
  readonly #faults = new Map<Operation, Fault[]>();

  constructor(world: World, routes: Route[], limited: boolean, travel: (step: () => void) => void) {
    this.#world = world;
    this.#routes = routes.map((route) => ({
      ...route,
      pattern: new RegExp(`^${route.path.replaceAll('*', '([^/]+)')}$`),
    }));
    this.#limits = limited ? new RateLimits() : undefined;
    this.#travel = travel;
  }

  fail(operation: Operation, fault: Fault, times: number): void {
    this.#faults.getOrInsert(operation, []).push(...Array<Fault>(times).fill(fault));
  }

  serve(request: IncomingMessage, response: ServerResponse): void {
    readPayload(request).then(
      (payload) => this.#travel(() => this.#arrive(request, payload, response)),
      () => response.destroy(),
    );
  }

  #arrive(request: IncomingMessage, { body, files }: Payload, response: ServerResponse): void {
    const { pathname, searchParams: query } = new URL(request.url!, 'http://127.0.0.1');
    const path = decodeURIComponent(pathname).replace('/api/v10', '');
    const method = request.method!;
    const route = this.#routes.find((each) => each.method === method && each.pattern.test(path));
    const operation = route?.operation ?? 'other';
    const fault = this.#faults.get(operation)?.shift();

    const answer = ((): Answer => {
      if (!route) return refused(new Refusal(0));
      if (fault === 'rate-limit') return tooManyRequests(1000);
      if (fault === 'server-error') return { status: 502 };
      const params = route.pattern.exec(path)!.slice(1);
      const admission = this.#admit(route, params[0] ?? '', body, request.headers.authorization);
      if (admission.status !== 200) return admission;
      try {
        const result = route.handle({ params, query, body, files });
        return { ...admission, status: route.status ?? (result ? 200 : 204), body: result };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return { ...admission, ...refused(error) };
      }
    })();
    this.calls.push({ operation, status: answer.status, at: Date.now(), method, path, body });

    const json = answer.body === undefined ? undefined : JSON.stringify(answer.body);
    const date = new Date(Date.now() + this.#world.clockSkewMs).toUTCString();
    const headers = {
      date,
      ...answer.headers,
      ...(json && { 'content-type': 'application/json' }),
    };
    this.#travel(() => {
      if (fault === 'lost-response') response.destroy();
      else response.writeHead(answer.status, headers).end(json);
    });
  }

  #admit(
    route: Route,
    channelId: string,
    body: unknown,
    authorization: string | undefined,
  ): Answer {
    if (route.byInteraction) return { status: 200 };
    if (authorization !== `Bot ${this.#world.token}` || !this.#world.tokenValid) {
      return { status: 401, body: { code: 0, message: '401: Unauthorized' } };
    }
    const bucket = typeof route.bucket === 'function' ? route.bucket(body) : route.bucket;
    return this.#limits?.count(bucket, channelId) ?? { status: 200 };
  }
}

/** https://discord.com/developers/docs/reference#uploading-files */
async function readPayload(request: IncomingMessage): Promise<Payload> {
  const bytes = await buffer(request);
  const type = request.headers['content-type'] ?? '';
  if (!type.startsWith('multipart/')) {
    return { body: bytes.length > 0 ? JSON.parse(bytes.toString()) : '', files: [] };
  }
  const form = await new Response(bytes, { headers: { 'content-type': type } }).formData();
  const files: NewFile[] = [];
  for (const part of form.values()) {
    if (typeof part !== 'string') files.push({ name: part.name, data: await part.bytes() });
  }
  return { body: JSON.parse(form.get('payload_json') as string), files };
}

function refused({ status, code, message }: Refusal): Answer {
  return { status, body: { code, message } };
}
