import { workflowInfo, type WorkflowInterceptorsFactory } from '@temporalio/workflow';
import { QUERY_TOO_EARLY } from '../contracts/queries.ts';

/**
 * A worker that does not have a workflow in its cache replays it for a query. If events have come
 * since the query was sent, the SDK's core applies them although their task has not begun, and keeps
 * the result. The task then runs in two steps, a later replay runs it in one, and if the commands
 * differ the workflow is stranded. See `take_next_wft_sequence` in https://github.com/temporalio/sdk-rust
 *
 * Failing an activation makes the worker forget the workflow. Temporal then repeats a task, and
 * `askWorkflow` a query.
 */
export const interceptors: WorkflowInterceptorsFactory = () => {
  let last = { historyLength: 0, historySize: -1, isReplay: false };
  let ranAhead = false;
  let isInDoubt = false;

  function checkQuery(historyLength: number): void {
    if (ranAhead) throw new Error(QUERY_TOO_EARLY);
    // The last task was empty, or else another worker has it and may yet fail. Both look alike.
    isInDoubt = last.isReplay && last.historyLength === historyLength;
  }

  function checkTask(): void {
    if (isInDoubt) throw new Error(QUERY_TOO_EARLY);
    const { historyLength, historySize, unsafe } = workflowInfo();
    // A local activity's result comes with no new event.
    if (historyLength === last.historyLength) return;
    // The size is learned only from the event that begins a task.
    ranAhead = unsafe.isReplaying && historySize === last.historySize;
    last = { historyLength, historySize, isReplay: unsafe.isReplaying };
  }

  return {
    internals: [
      {
        activate(input, next) {
          const { jobs, historyLength } = input.activation;
          if (jobs?.some((job) => job.queryWorkflow)) checkQuery(historyLength ?? 0);
          else checkTask();
          next(input);
        },
      },
    ],
  };
};
