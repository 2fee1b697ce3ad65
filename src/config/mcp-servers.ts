import { z } from 'zod';
import * as field from './fields.ts';

/** The name under which agents know our own tools. */
export const OUR_SERVER = 'longthread';

/** The `mcp_servers` tables of an agent or a project, by name. */
export type McpServers = Record<
  string,
  | { command: string; args: string[]; env: Record<string, string> }
  | { url: string; headers: Record<string, string> }
>;

const server = field
  .section({
    command: field.optionalText,
    args: field.list(field.verbatim).optional(),
    env: field.namedValues.optional(),
    url: field.optionalUrl('https://example.com/mcp').optional(),
    headers: field.namedValues.optional(),
  })
  .transform(({ command, args, env, url, headers }, context): McpServers[string] => {
    if (command && !url && !headers) return { command, args: args ?? [], env: env ?? {} };
    if (url && !command && !args && !env) return { url, headers: headers ?? {} };
    context.addIssue('needs either command (with args and env) or url (with headers).');
    return z.NEVER;
  });

export const mcpServersSchema = z
  .record(z.string(), server, 'must be tables, such as [agent.mcp_servers.docs].')
  .superRefine((servers, context) => {
    for (const name of Object.keys(servers)) {
      const message = faultInName(name);
      if (message) context.addIssue({ code: 'custom', path: [name], message });
    }
  });

function faultInName(name: string): string | undefined {
  // Agents join a server's name to a tool's with `_` or `-`, so `longthread_x` could pass for ours.
  if (name.toLowerCase().startsWith(OUR_SERVER)) {
    return `begins with "${OUR_SERVER}", which is kept for the built-in tools. Give it another name.`;
  }
  // It becomes part of a tool's name, in which models take nothing else.
  return /^[a-z0-9][\w-]{0,31}$/i.test(name)
    ? undefined
    : 'must start with a letter or digit and have only those, "-" and "_", 32 at most.';
}

/** A bare command is left for PATH to find. */
export function resolveServers(servers: McpServers, toPath: (path: string) => string): McpServers {
  return Object.fromEntries(
    Object.entries(servers).map(([name, server]) => [
      name,
      'command' in server && server.command.includes('/')
        ? { ...server, command: toPath(server.command) }
        : server,
    ]),
  );
}
