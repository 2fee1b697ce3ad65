/** A mistake that the operator can mend. Its message names the fix, and is shown with no stack. */
export class SetupError extends Error {
  override readonly name = 'SetupError';
}
