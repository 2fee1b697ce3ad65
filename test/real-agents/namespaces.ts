import { Hono } from 'hono';
import { listen } from '../../src/cli/listen.ts';

/**
 * Codex groups MCP tools in namespaces, which the mock model does not know. This stands in front
 * of it, and turns each such tool into a plain `NAMESPACE.TOOL`, and each call of one back.
 */
export function flattenNamespaces(modelUrl: string) {
  const app = new Hono().post('/v1/responses', async (c) => {
    const request = await c.req.json();
    request.tools = request.tools?.flatMap((tool) =>
      tool.type === 'namespace'
        ? tool.tools.map((inner) => ({ ...inner, name: `${tool.name}.${inner.name}` }))
        : tool,
    );
    const response = await fetch(`${modelUrl}/v1/responses`, {
      method: 'POST',
      body: JSON.stringify(request),
    });
    if (!response.ok) return response;
    const regroup = new TransformStream<string, string>({
      transform: (events, out) =>
        out.enqueue(events.replaceAll(/"name":"(mcp__\w+)\./g, '"namespace":"$1","name":"')),
    });
    const body = response
      .body!.pipeThrough(new TextDecoderStream())
      .pipeThrough(regroup)
      .pipeThrough(new TextEncoderStream());
    return c.body(body, 200, { 'content-type': 'text/event-stream' });
  });
  return listen(app, '127.0.0.1', 0);
}
