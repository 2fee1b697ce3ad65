import { z } from 'zod';
import type { Ledger } from './ledger.ts';
import { Project } from './project.ts';

/** One agent's category in one server. */
export const HubSection = z.object({
  agent: z.string(),
  serverId: z.string(),
  categoryId: z.string(),
  commandsChannelId: z.string(),
  /** Everyone who has run `/install` for it. */
  installers: z.string().array(),
});
export type HubSection = z.infer<typeof HubSection>;

/** A `/project open` that has not ended, which the next gateway takes up if this one stops. */
export const Opening = Project.pick({ name: true, section: true }).extend({
  eventId: z.string(),
  at: z.number(),
  userId: z.string(),
  /** The channel of the command. With no section, it becomes the project's. */
  askedIn: z.string(),
  gitUrl: z.string().optional(),
  host: z.string().optional(),
});
export type Opening = z.infer<typeof Opening>;

/** A channel that has, or once had, a project. `serverId` is there if we made it. */
const ProjectChannel = z.object({ id: z.string(), serverId: z.string().optional() });

const HubState = z.object({
  sections: HubSection.array(),
  /** Temporal's own lists lag, so this one is how a gateway finds every project. */
  channels: ProjectChannel.array(),
  openings: Opening.array(),
});
export type HubState = z.infer<typeof HubState>;

const HubChange = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('installed'), section: HubSection }),
  z.object({ kind: z.literal('listed'), channel: ProjectChannel }),
  z.object({ kind: z.literal('began'), opening: Opening }),
  z.object({ kind: z.literal('ended'), openingId: z.string() }),
]);
export type HubChange = z.infer<typeof HubChange>;

/** What one platform has of sections and projects. */
export const HUB: Ledger<HubState, HubChange> = {
  workflowType: 'hub',
  State: HubState,
  Change: HubChange,
  empty: { sections: [], channels: [], openings: [] },
  apply(hub, change) {
    const { sections, channels, openings } = hub;
    switch (change.kind) {
      case 'installed': {
        const before = findSection(hub, change.section);
        const installers = [...new Set(change.section.installers.concat(before?.installers ?? []))];
        const others = sections.filter((section) => section !== before);
        return { ...hub, sections: [...others, { ...change.section, installers }] };
      }
      case 'listed': {
        const others = channels.filter(({ id }) => id !== change.channel.id);
        return { ...hub, channels: [...others, change.channel] };
      }
      case 'began':
        return { ...hub, openings: [...openings, change.opening] };
      case 'ended':
        return { ...hub, openings: openings.filter(({ eventId }) => eventId !== change.openingId) };
    }
  },
};

export function hubWorkflowId(bot: string, platform: string): string {
  return `${bot}:hub:${platform}`;
}

export function findSection(hub: HubState, wanted: Project['section']): HubSection | undefined {
  return hub.sections.find((section) => isSameSection(section, wanted));
}

export function isSameSection(a: Project['section'], b: Project['section']): boolean {
  return a?.serverId === b?.serverId && a?.agent === b?.agent;
}
