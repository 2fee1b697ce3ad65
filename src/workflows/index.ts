export * from './auth.ts';
export * from './catch-up.ts';
export * from './cron.ts';
export * from './reminder.ts';
export * from './thread/workflow.ts';
