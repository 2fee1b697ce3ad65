export { catchUp } from './catch-up.ts';
export { thread } from './thread/workflow.ts';
