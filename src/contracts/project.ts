import { z } from 'zod';
import type { Ledger } from './ledger.ts';
import { ProjectBrief } from './project-brief.ts';
import type { ThreadRules } from './signals.ts';

/** What `/project set` can change. Each that is absent has its default. */
export const ProjectSettings = ProjectBrief.omit({
  name: true,
  channelId: true,
  home: true,
  host: true,
})
  .extend({ agent: z.string(), mentions: z.boolean() })
  .partial();
export type ProjectSettings = z.infer<typeof ProjectSettings>;

export const Project = ProjectBrief.pick({
  name: true,
  channelId: true,
  home: true,
  host: true,
}).extend({
  /** The hub's section in which we made its channel. Absent if it was bound to an existing one. */
  section: z.object({ serverId: z.string(), agent: z.string() }).optional(),
  clonedByUs: z.boolean(),
  settings: ProjectSettings,
  /** A command from before this, which a catch-up reads again, was not meant for it. */
  openedAt: z.number(),
  /** What was said before the rule for mentions last changed must not start a thread on a catch-up. */
  listensSince: z.number(),
});
export type Project = z.infer<typeof Project>;

const ProjectChange = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('open'), project: Project }),
  /** It holds only what changes, so that two admins at once do not undo each other. */
  z.object({
    kind: z.literal('set'),
    at: z.number(),
    values: ProjectSettings,
    unset: ProjectSettings.keyof().array(),
  }),
  z.object({ kind: z.literal('close') }),
]);
export type ProjectChange = z.infer<typeof ProjectChange>;

/** A channel's project, or null while it has none. */
export const PROJECT: Ledger<Project | null, ProjectChange> = {
  workflowType: 'project',
  State: Project.nullable(),
  Change: ProjectChange,
  empty: null,
  apply(project, change) {
    if (change.kind === 'open') return project ?? change.project;
    if (change.kind === 'close' || !project) return null;
    const settings = { ...project.settings, ...change.values };
    for (const key of change.unset) delete settings[key];
    const listensSince =
      settings.mentions === project.settings.mentions ? project.listensSince : change.at;
    return { ...project, settings, listensSince };
  },
};

export function projectWorkflowId(bot: string, platform: string, channelId: string): string {
  return `${bot}:project:${platform}:${channelId}`;
}

/** A channel that we made is the project's alone. In one that was bound, people talk as before. */
export function needsMention({ settings, section }: Project): boolean {
  return settings.mentions ?? !section;
}

/** The rules of a thread in this project. */
export function rulesIn(project: Project, rules: ThreadRules): ThreadRules {
  const { settings, section, clonedByUs } = project;
  return {
    ...rules,
    agent: settings.agent ?? section?.agent ?? rules.agent,
    project: ProjectBrief.parse({ ...project, worktrees: clonedByUs, ...settings }),
  };
}
