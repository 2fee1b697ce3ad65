import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { DISCORD, load, mistakesIn } from './folder.ts';

test('an agent and a project have MCP servers, whose secrets are masked', async () => {
  const { settings, secrets, root } = await load(
    `${DISCORD}
    [agent.mcp_servers.docs]
    url = "https://docs.example.com/mcp?api_key=in-the-query-1"
    headers = { Authorization = "Bearer \${DOCS}", Accept = "application/json" }
    [projects.shop]
    path = "shop"
    [projects.shop.mcp_servers.db]
    command = "bin/db"
    args = ["--token", "after-a-flag-3", "--api-key=joined-to-it-4", "postgres://u:in-a-url-5@db"]
    env = { DB_PASSWORD = "in-the-env-6", REGION = "eu-central-1" }`,
    { DOCS: 'in-a-header-2' },
  );
  expect(settings.agents.kiro.mcp_servers).toMatchObject({
    docs: { headers: { Authorization: 'Bearer in-a-header-2' } },
  });
  expect(settings.project_servers.get('shop')).toMatchObject({
    db: { command: join(root, 'bin/db') },
  });
  expect(secrets).toEqual([
    'discord-token-1',
    'in-the-query-1',
    'in-a-header-2',
    'after-a-flag-3',
    'joined-to-it-4',
    'in-a-url-5',
    'in-the-env-6',
  ]);
});

test.each([
  ['longthread = { command = "x" }', 'longthread begins with "longthread"'],
  ['longthread_db = { command = "x" }', 'kept for the built-in tools'],
  ['"a b" = { command = "x" }', 'must start with a letter'],
  ['db = {}', 'db needs either command'],
  ['db = { command = "x", url = "http://db" }', 'db needs either command'],
  ['db = { url = "http://db", env = {} }', 'db needs either command'],
  ['db = { url = "db:5432" }', 'db.url must be an http or https address'],
  ['db = { url = "http://db", header = {} }', 'Did you mean headers?'],
  ['db = { url = "http://db", headers = { A = "${NOPE}" } }', 'needs the variable NOPE'],
  ['db = { command = "${NOPE}" }', 'needs the variable NOPE'],
])('%s is refused, with the cause', async (line, cause) => {
  expect((await mistakesIn(`${DISCORD}[agent.mcp_servers]\n${line}`))[0]).toContain(cause);
});
