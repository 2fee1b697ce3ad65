import { status, type ServiceError } from '@grpc/grpc-js';
import { isGrpcServiceError } from '@temporalio/client';

/** What the server or the way to it said, whether or not the SDK has wrapped it. */
export function grpcFailure(error: unknown): ServiceError | undefined {
  return [Error.isError(error) && error.cause, error].find(isGrpcServiceError);
}

/** https://grpc.io/docs/guides/status-codes/ */
export function failedWith(error: unknown, ...codes: (keyof typeof status)[]): boolean {
  return codes.some((code) => status[code] === grpcFailure(error)?.code);
}

export function isAway(error: unknown): boolean {
  return failedWith(error, 'UNAVAILABLE', 'DEADLINE_EXCEEDED');
}
