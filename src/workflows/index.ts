export * from './auth.ts';
export * from './catch-up.ts';
export * from './cron.ts';
export * from './hub.ts';
export * from './project.ts';
export * from './reminder.ts';
export * from './thread/workflow.ts';
export * from './workspaces.ts';
