// Loaded into longthread with `--import`. On SIGUSR2 it prints what is left after a full collection.
import { queryObjects } from 'node:v8';
import { isMainThread } from 'node:worker_threads';

function report(): void {
  const timer = setTimeout(() => {});
  clearTimeout(timer);
  const timers = queryObjects(timer.constructor, { format: 'count' });
  const signals = queryObjects(AbortSignal, { format: 'count' });
  const heapMiB = process.memoryUsage().heapUsed / 2 ** 20;
  console.log(`Held: ${JSON.stringify({ heapMiB, timers, signals })}`);
}

if (isMainThread) process.on('SIGUSR2', report);
