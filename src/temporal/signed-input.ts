import { ApplicationFailure } from '@temporalio/common';
import type { WorkflowInterceptorsFactory } from '@temporalio/workflow';

/**
 * An interceptor for workflows and activities. A call with no arguments has nothing to sign, and a
 * forged argument arrives as `undefined`. So each of ours takes at least one, and runs only with it.
 */
export async function requireSignedInput<Input extends { args: unknown[] }>(
  input: Input,
  next: (input: Input) => Promise<unknown>,
): Promise<unknown> {
  if (input.args[0] !== undefined) return next(input);
  throw ApplicationFailure.nonRetryable(
    'The first argument is missing, or was not signed with our key.',
    'UnsignedInput',
  );
}

/** The SDK looks for this name in a module that is bundled with the workflows. */
export const interceptors: WorkflowInterceptorsFactory = () => ({
  inbound: [{ execute: requireSignedInput }],
});
