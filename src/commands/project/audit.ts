import type { Logger } from 'pino';
import type { Project } from '../../contracts/project.ts';

/** Notes who changed a project, and how. */
export function auditProject(
  log: Logger,
  by: { eventId: string; userId: string },
  { name, channelId }: Project,
  changed: object,
): void {
  const who = { event: by.eventId, user: by.userId, channel: channelId };
  log.info({ audit: 'settings', ...who, project: name, changed }, 'Project changed');
}
