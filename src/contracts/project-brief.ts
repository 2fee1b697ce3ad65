import { z } from 'zod';

/** Where a project's files are. A host turns this into a path by its own settings. */
export const ProjectHome = z.discriminatedUnion('kind', [
  /** A folder directly under `[projects] root`. */
  z.object({ kind: z.literal('root'), folder: z.string() }),
  /** A repository that was named on the host. */
  z.object({ kind: z.literal('named'), name: z.string() }),
]);
export type ProjectHome = z.infer<typeof ProjectHome>;

/** What a thread must know of its project. Each prompt brings the present one, in its rules. */
export const ProjectBrief = z.object({
  name: z.string(),
  channelId: z.string(),
  home: ProjectHome,
  /** The host that has the files. */
  host: z.string(),
  /** Where the agent works, relative to the project's top. */
  subfolder: z.string().optional(),
  /** Whether each thread gets a worktree and a branch of its own. */
  worktrees: z.boolean(),
  /** A shell line that prepares a new worktree. */
  setup: z.string().optional(),
  model: z.string().optional(),
  mode: z.string().optional(),
  instructions: z.string().optional(),
  permissions: z.enum(['ask', 'allow', 'deny']).optional(),
  /** In US dollars. */
  threadBudget: z.number().optional(),
  dailyBudget: z.number().optional(),
});
export type ProjectBrief = z.infer<typeof ProjectBrief>;
