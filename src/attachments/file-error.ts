/** Why a file could not be used, in words that are fit for the chat and for the agent. */
export class FileError extends Error {
  override readonly name = 'FileError';
}
