import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Logger } from 'pino';
import { z } from 'zod';
import { isTable, parseDocument } from './document.ts';
import * as field from './fields.ts';
import { mcpServersSchema, resolveServers, type McpServers } from './mcp-servers.ts';
import { absolute } from './paths.ts';
import { SetupError } from './setup-error.ts';
import { expandVariables, type Environment } from './variables.ts';

const root = field.text('~/longthread-projects');
const named = field.section({ path: field.requiredText, mcp_servers: mcpServersSchema.optional() });

const table = z
  .object({ root }, 'must be a table: a [heading] with its keys on the lines below.')
  .catchall(
    z
      .custom(isTable, 'is not a setting. Here go root, and tables such as [projects.website].')
      .pipe(named),
  )
  .superRefine((projects, context) => {
    for (const name of Object.keys(projects).filter((key) => !field.SAFE_NAME.test(key))) {
      context.addIssue({ code: 'custom', path: [name], message: field.SAFE_NAME_ADVICE });
    }
  });

/** `root`, and a table for each repository that lives elsewhere. */
export const projectsSchema = field.withDefaults(table);

/** The MCP servers of each named repository that has some. */
export function serversByProject(
  projects: z.output<typeof projectsSchema>,
  toPath: (path: string) => string,
): Map<string, McpServers> {
  const { root: _, ...tables } = projects;
  return new Map(
    Object.entries(tables).flatMap(([name, { mcp_servers: servers }]) =>
      servers ? [[name, resolveServers(servers, toPath)]] : [],
    ),
  );
}

/** With absolute paths. */
export interface ProjectSettings {
  root: string;
  named: ReadonlyMap<string, string>;
}

export interface SettingsSource {
  file: string;
  env: Environment;
  home: string;
}

/** Gives `[projects]` as it is at each call, so that a repository can be named with no restart. */
export function followProjects(source: SettingsSource, log: Logger): () => ProjectSettings {
  let projects = readProjects(source);
  return () => {
    try {
      projects = readProjects(source);
    } catch (error) {
      log.warn({ err: error }, 'Could not read [projects] again, so it stays as it was');
    }
    return projects;
  };
}

export function readProjects(
  { file, env, home }: SettingsSource,
  text = readFileSync(file, 'utf8'),
): ProjectSettings {
  const document = { projects: parseDocument(text, file).projects };
  const unset = expandVariables(document, env);
  const { data } = projectsSchema.safeParse(document.projects);
  if (!data || unset.length > 0) throw new SetupError(`[projects] in ${file} has a mistake.`);

  const { root: rootPath, ...tables } = data;
  const toPath = (path: string): string => absolute(path, dirname(file), home);
  return {
    root: toPath(rootPath),
    named: new Map(Object.entries(tables).map(([name, { path }]) => [name, toPath(path)])),
  };
}
