import type { McpServers } from './mcp-servers.ts';
import { platformsIn, type Settings } from './settings.ts';
import type { Environment } from './variables.ts';

const SECRET_NAME = /(TOKEN|SECRET|PASSWORD|PASSWD|KEY|CREDENTIALS?|(^|_)(PAT|PASS))(_|$)/i;
const NAME_OF_NO_SECRET = /_(IDS?|FILE|PATH|DIR|NAME|URL)$/i;

// Masking these would blank ordinary words, ids and paths out of every reply.
const WORDS = /^[a-z_ -]{0,15}$/i;
const NUMBER = /^\d+$/;
const PATH = /^(~|\.\.?)\/|^\/([a-z]+|Users)\/|^[A-Za-z]:\\/;
const SHORTEST_SECRET = 8;

/** The values that must never reach a chat or a log. */
export function findSecrets(settings: Settings, env: Environment): string[] {
  const { temporal, stt, agents } = settings;
  const servers = [
    ...Object.values(agents).map((agent) => agent.mcp_servers ?? {}),
    ...settings.project_servers.values(),
  ].flatMap((table) => Object.values(table));
  const variables = [env, ...Object.values(agents).map((agent) => agent.env)];
  const likely = [
    // A local speech server is given a placeholder, such as "not-needed".
    stt.api_key ?? '',
    ...variables.flatMap((table) => Object.entries(table).map(secretIn)),
    ...servers.flatMap(valuesOf).map(secretIn),
  ].filter((value) => ![WORDS, NUMBER, PATH].some((shape) => shape.test(value)));
  const certain = [
    ...platformsIn(settings).flatMap(({ section }) =>
      Object.entries(section).flatMap(([key, value]) => (SECRET_NAME.test(key) ? [value] : [])),
    ),
    temporal.api_key,
    temporal.signing_key,
  ].filter((value) => typeof value === 'string');
  return [...new Set([...certain, ...likely])].filter(({ length }) => length >= SHORTEST_SECRET);
}

/** A server's values, named as variables would be, so that one rule finds the secrets. */
function valuesOf(server: McpServers[string]): [string, string][] {
  const values: [string, string][] = [];
  if ('url' in server) {
    const { url, headers } = server;
    values.push(['URL', url], ...new URL(url).searchParams, ...Object.entries(headers));
  } else {
    // An option's value follows it, after `=` or as the next argument.
    const words = server.args.flatMap((arg) => /^(-[\w-]+)=(.*)/s.exec(arg)?.slice(1) ?? arg);
    for (const [index, word] of words.entries()) {
      values.push([words[index - 1]?.match(/^-[\w-]+$/)?.[0] ?? '', word]);
    }
    values.push(...Object.entries(server.env));
  }
  return values.map(([name, value]) => [
    name.replaceAll('-', '_').replace(/authorization|cookie/i, 'TOKEN'),
    value.replace(/^(bearer|basic|token) +/i, ''),
  ]);
}

function secretIn([name, value = '']: [string, string | undefined]): string {
  const isSecret = SECRET_NAME.test(name) && !NAME_OF_NO_SECRET.test(name);
  return isSecret ? value.trim() : (URL.parse(value)?.password ?? '');
}
