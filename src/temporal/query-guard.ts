import { workflowInfo, type WorkflowInterceptorsFactory } from '@temporalio/workflow';
import { QUERY_TOO_EARLY } from '../contracts/queries.ts';

/**
 * A worker that does not have a workflow in its cache replays it for a query. If events have come
 * since the query was sent, the SDK's core applies them although their task has not begun, and keeps
 * the result. The task then runs in two steps, a later replay runs it in one, and if the commands
 * differ the workflow is stranded. See `take_next_wft_sequence` in https://github.com/temporalio/sdk-rust
 *
 * Failing the query makes the worker forget the workflow, and `askWorkflow` asks again.
 */
export const interceptors: WorkflowInterceptorsFactory = () => {
  let replayedTo: number | undefined;
  return {
    internals: [
      {
        activate(input, next) {
          const { historyLength, unsafe } = workflowInfo();
          const { jobs, historyLength: lengthNow } = input.activation;
          const isQuery = jobs?.some((job) => job.queryWorkflow);
          if (!isQuery) replayedTo = unsafe.isReplaying ? historyLength : undefined;
          // A task that has ended is followed by the event that says so.
          else if (replayedTo === lengthNow) throw new Error(QUERY_TOO_EARLY);
          next(input);
        },
      },
    ],
  };
};
