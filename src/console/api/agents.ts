import { randomUUID } from 'node:crypto';
import type { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import { LOGIN_LIMITS } from '../../contracts/auth.ts';
import { askHost, listHosts } from '../../temporal/hosts.ts';
import { Logins } from '../../temporal/logins.ts';
import { audit, temporalApi, type ApiParts } from './parts.ts';
import type { AgentsView, Outcome } from './wire.ts';

const name = z.string().max(200);
const Wish = z.object({ kind: z.enum(['check', 'restart']), host: name, agent: name });
const Login = z.object({ agent: name, platform: name, userId: name });

export function agentsApi(parts: ApiParts): Hono {
  const { temporal, platforms, settings, signingKey } = parts;
  const admins = platforms.flatMap(({ name: platform, label, access }) =>
    access.admin_users.map((userId) => ({ platform, label, userId })),
  );

  return temporalApi(parts)
    .get('/', async (c) => {
      const reports = (await listHosts(temporal)).map(async (host) => ({
        name: host,
        report: await askHost(temporal, host, { kind: 'report' }),
      }));
      return c.json({ hosts: await Promise.all(reports), admins } satisfies AgentsView);
    })
    .post('/', async (c) => {
      const { kind, host, agent } = Wish.parse(await c.req.json());
      audit(parts, `${kind} agent`, { host, agent });
      const report = await askHost(temporal, host, { kind, agent });
      if (!report) throw new HTTPException(503, { message: `The host ${host} does not answer.` });
      const found = report.agents.find((each) => each.name === agent);
      if (!found) throw new HTTPException(404, { message: `The host ${host} has no such agent.` });
      if (found.check?.problem) return c.json({} satisfies Outcome);
      const restarted = 'Restarted. A running turn keeps its process until it ends.';
      const checked = 'It works so far. Some agents ask for a login only at the first prompt.';
      return c.json({ text: kind === 'restart' ? restarted : checked } satisfies Outcome);
    })
    .post('/login', async (c) => {
      const { agent, platform, userId } = Login.parse(await c.req.json());
      const to = platforms.find((each) => each.name === platform);
      if (!to?.access.admin_users.includes(userId)) {
        throw new HTTPException(400, { message: 'A login link goes only to one of admin_users.' });
      }
      if (!Object.hasOwn(settings.agents, agent)) {
        throw new HTTPException(404, { message: 'The gateway’s settings have no such agent.' });
      }
      const { totalMs, linkMs } = LOGIN_LIMITS;
      const dm = await to.chat.direct(userId);
      const event = { eventId: `console:${randomUUID()}`, at: Date.now() };
      audit(parts, 'auth', { event: event.eventId, agent, to: `${platform}:${userId}` });
      const logins = new Logins(temporal, signingKey);
      if ((await logins.start({ agent, dm, totalMs, linkMs }, event)) !== 'started') {
        const message = `A login of ${agent} is already in progress. Wait for it to end.`;
        throw new HTTPException(409, { message });
      }
      const text = 'The login has started. Its link follows in the chat.';
      return c.json({ text, link: await parts.linkTo(dm) } satisfies Outcome);
    });
}
