// What the environment adds to a settings file.
import { isTable, keyName, valueAt, type Remark, type Table } from './document.ts';
import { optionalFlag } from './fields.ts';
import { PLATFORM_NAMES } from './platforms.ts';

export type Environment = Record<string, string | undefined>;

/**
 * Replaces `${NAME}` in every string, and `$${` with `${`. A value that names an unset variable
 * becomes blank and is reported, unless its section is switched off.
 */
export function expandVariables(document: Table, env: Environment): Remark[] {
  const unset: Remark[] = [];

  function expandText(text: string, key: string): string {
    const before = unset.length;
    const expanded = text.replaceAll(/\$\$\{|\$\{([^{}]*)\}/g, (_, typed: string | undefined) => {
      if (typed === undefined) return '${';
      const name = typed.trim();
      const value = Object.hasOwn(env, name) ? env[name] : undefined;
      if (value === undefined) unset.push({ key, message: adviseOnUnset(name, env) });
      return value ?? '';
    });
    return unset.length === before ? expanded : '';
  }

  function expand(value: unknown, path: PropertyKey[]): unknown {
    if (typeof value === 'string') return expandText(value, keyName(path));
    if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, index]));
    if (!isTable(value)) return value;

    const before = unset.length;
    for (const [key, item] of Object.entries(value)) value[key] = expand(item, [...path, key]);
    if (isSwitchedOff(value, path)) {
      const enabled = keyName([...path, 'enabled']);
      unset.push(...unset.splice(before).filter(({ key }) => key === enabled));
    }
    return value;
  }

  expand(document, []);
  return unset;
}

function isSwitchedOff(table: Table, [section]: PropertyKey[]): boolean {
  if (section === 'agent' || section === 'agents' || section === undefined) return false;
  const enabled = optionalFlag.safeParse(table.enabled).data;
  return section === 'stt' ? enabled !== true : enabled === false;
}

/** Takes out the platforms and cron jobs that are switched off, so they may be left half done. */
export function dropSwitchedOff(document: Table): void {
  for (const platform of PLATFORM_NAMES) {
    const table = document[platform];
    if (isTable(table) && isSwitchedOff(table, [platform])) delete document[platform];
  }
  const jobs = valueAt(document, ['cron', 'jobs']);
  if (!Array.isArray(jobs)) return;
  for (const [index, job] of jobs.entries()) {
    // Its place is kept, so that a mistake in a later job is reported under the right number.
    if (isTable(job) && isSwitchedOff(job, ['cron'])) jobs[index] = undefined;
  }
}

function adviseOnUnset(name: string, env: Environment): string {
  // What stands in the braces is only repeated when it is a name, not a token pasted there.
  if (!/^[a-z_]\w{0,63}$/i.test(name)) {
    return 'has a ${...} that is not the name of a variable. Write ${NAME}, or $${ for a literal ${.';
  }
  const lookalike = Object.keys(env).find(
    (other) => other !== name && other.toUpperCase() === name.toUpperCase(),
  );
  return lookalike
    ? `needs the variable ${name}, which is not set. ${lookalike} is, but letter case matters.`
    : `needs the variable ${name}, which is not set. Add ${name}=... to the .env file beside the settings, or export it.`;
}

/** Keys that fall back to Temporal's own variables: https://docs.temporal.io/develop/environment-configuration */
const TEMPORAL_VARIABLES = {
  address: 'TEMPORAL_ADDRESS',
  namespace: 'TEMPORAL_NAMESPACE',
  api_key: 'TEMPORAL_API_KEY',
};

const TEMPORAL_TLS_VARIABLES = {
  ca_file: 'TEMPORAL_TLS_SERVER_CA_CERT_PATH',
  cert_file: 'TEMPORAL_TLS_CLIENT_CERT_PATH',
  key_file: 'TEMPORAL_TLS_CLIENT_KEY_PATH',
  server_name: 'TEMPORAL_TLS_SERVER_NAME',
};

/** Fills keys that the file leaves out from the variables that Temporal and OpenAB define. */
export function fillFromVariables(document: Table, env: Environment): void {
  const temporal = (document.temporal ??= {});
  if (isTable(temporal)) {
    fill(temporal, TEMPORAL_VARIABLES, env);
    const hasTlsFiles = Object.values(TEMPORAL_TLS_VARIABLES).some((name) => env[name]);
    temporal.tls ??= hasTlsFiles ? {} : env.TEMPORAL_TLS;
    if (isTable(temporal.tls)) fill(temporal.tls, TEMPORAL_TLS_VARIABLES, env);
  }

  const { stt } = document;
  // Groq's key is for Groq alone, whose address is the default.
  if (isTable(stt) && (!stt.base_url || isGroq(stt.base_url))) {
    fill(stt, { api_key: 'GROQ_API_KEY' }, env);
  }

  const agent = document.agents ? document.agent : (document.agent ??= {});
  if (!isTable(agent)) return;
  fill(agent, { auth_command: 'OPENAB_AGENT_AUTH_COMMAND' }, env);
  const [command, ...args] = env.OPENAB_AGENT_COMMAND?.trim().split(/\s+/) ?? [];
  if (command && !agent.command && !agent.preset) {
    agent.command = command;
    agent.args ??= args;
  }
}

function isGroq(address: unknown): boolean {
  return typeof address === 'string' && URL.parse(address)?.hostname === 'api.groq.com';
}

function fill(table: Table, variables: Record<string, string>, env: Environment): void {
  for (const [key, name] of Object.entries(variables)) table[key] ||= env[name];
}
