/** Its message is fit for chat: it names the cause and the fix, and its secrets are masked. */
export class WorkspaceError extends Error {
  override readonly name = 'WorkspaceError';
}
