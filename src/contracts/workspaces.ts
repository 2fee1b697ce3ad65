import { z } from 'zod';
import { ThreadRef } from '../chat/places.ts';
import { ProjectBrief, ProjectHome } from './project-brief.ts';

export const WORKSPACE_LIMITS = {
  cloneMinutes: 10,
  setupMinutes: 10,
  /** A patch crosses Temporal, which takes 2 MB: https://docs.temporal.io/self-hosted-guide/defaults */
  patchBytes: 1_000_000,
  /** In a summary or a list of conflicts. */
  namedFiles: 15,
} as const;

export const FolderRequest = z.object({
  /** `either` is the repository of that name on the host, else that folder under the root. */
  home: z.union([ProjectHome, z.object({ kind: z.literal('either'), name: z.string() })]),
  gitUrl: z.string().optional(),
  /** Checked to be a folder of the project. */
  subfolder: z.string().optional(),
  /** A folder that is missing is then refused, and not made. */
  mustExist: z.boolean().optional(),
  /** Without it, any host. */
  host: z.string().optional(),
});
export type FolderRequest = z.infer<typeof FolderRequest>;

export interface ProjectFolder {
  home: ProjectHome;
  isGit: boolean;
  how: 'made' | 'reused' | 'cloned' | 'named';
  clonedByUs: boolean;
}

/** The reason is fit for chat. */
export type Outcome<T> = ({ ok: true } & T) | { ok: false; reason: string };

/** A question about one thread's files. */
export const WorkRequest = z.object({
  project: ProjectBrief,
  thread: ThreadRef,
  host: z.string(),
  agent: z.string(),
  title: z.string(),
  /** When it was asked, in epoch milliseconds. */
  at: z.number(),
});
export type WorkRequest = z.infer<typeof WorkRequest>;

export interface Report {
  headline: string;
  /** One line for each file. */
  files?: string;
}

export interface WorkspaceActivities {
  prepareFolder: (request: FolderRequest) => Promise<Outcome<ProjectFolder & { host: string }>>;
  /** The patch is masked, gzipped and in base64. */
  diffWork: (request: WorkRequest) => Promise<Outcome<Report & { patch?: string }>>;
  mergeWork: (request: WorkRequest) => Promise<Outcome<Report>>;
}

/** Each activity has a workflow of the same name, which takes it to the host. */
export function workspaceWorkflowId(
  bot: string,
  job: keyof WorkspaceActivities,
  key: string,
): string {
  return `${bot}:workspace:${job}:${key}`;
}
