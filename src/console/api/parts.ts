import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Logger } from 'pino';
import type { Person, ThreadRef } from '../../chat/places.ts';
import type { Services } from '../../commands/command.ts';
import type { Platform } from '../../gateways/platforms.ts';
import { isAway } from '../../temporal/grpc.ts';

/** What the pages' APIs are built from. */
export interface ApiParts extends Omit<Services, 'platform' | 'chat' | 'rules'> {
  platforms: Platform[];
  /** Whoever holds the console's link. */
  admin: Person;
  linkTo: (thread: ThreadRef) => Promise<string | undefined>;
}

const READ_MS = 15_000;

/** An app whose routes say so when Temporal is away, and whose reads do not wait for it for long. */
export function temporalApi({ temporal: { client } }: ApiParts): Hono {
  return new Hono()
    .use((c, next) =>
      c.req.method === 'GET' ? client.withDeadline(Date.now() + READ_MS, next) : next(),
    )
    .onError((error) => {
      if (!isAway(error)) throw error;
      throw new HTTPException(503, { message: 'Temporal does not answer. Check that it runs.' });
    });
}

export function audit(
  { admin, log }: { admin: Person; log: Logger },
  action: string,
  fields: object,
): void {
  log.info(
    { audit: 'command', user: admin.id, name: admin.name, via: 'console', ...fields },
    action,
  );
}
