import type { Settings } from './settings.ts';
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
  const { discord, slack, temporal, stt, agents } = settings;
  const variables = [env, ...Object.values(agents).map((agent) => agent.env)];
  const likely = [
    // A local speech server is given a placeholder, such as "not-needed".
    stt.api_key ?? '',
    ...variables.flatMap((table) => Object.entries(table).map(secretIn)),
  ].filter((value) => ![WORDS, NUMBER, PATH].some((shape) => shape.test(value)));
  const certain = [
    discord?.bot_token,
    slack?.bot_token,
    slack?.app_token,
    temporal.api_key,
    temporal.signing_key,
  ].filter((value) => value !== undefined);
  return [...new Set([...certain, ...likely])].filter(({ length }) => length >= SHORTEST_SECRET);
}

function secretIn([name, value = '']: [string, string | undefined]): string {
  const isSecret = SECRET_NAME.test(name) && !NAME_OF_NO_SECRET.test(name);
  return isSecret ? value.trim() : (URL.parse(value)?.password ?? '');
}
