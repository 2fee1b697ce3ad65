import { Hono } from 'hono';
import type { Mcp, McpParts } from './mcp.ts';

interface ToolsParts extends McpParts {
  /** Whether an agent process that is still running was given this token. */
  isLive(token: string): boolean;
}

/** The MCP server that agents are given, behind its guards. */
export function toolsApp(parts: ToolsParts): Hono {
  let mcp: Promise<Mcp> | undefined;
  return new Hono()
    .all('/mcp', async (c) => {
      // https://modelcontextprotocol.io/specification/2025-06-18/basic/transports#security-warning
      if (c.req.header('origin') !== undefined) return c.text('Not for browsers.\n', 403);
      const token = /^Bearer (\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
      if (!token || !parts.isLive(token)) {
        const challenge = { 'www-authenticate': 'Bearer' };
        return c.text('This needs the token of a running agent.\n', 401, challenge);
      }
      // The SDK takes 0.15 s of CPU and 15 MB to load, so it waits until an agent asks.
      mcp ??= import('./mcp.ts').then(({ createMcp }) => createMcp(parts));
      return (await mcp)(c.req.raw, token);
    })
    .onError((error, c) => {
      parts.log.error({ err: error }, 'Could not answer an MCP request');
      return c.text('It failed. longthread’s log says why.\n', 500);
    });
}
