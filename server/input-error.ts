/** Bad usage or unreadable input. Its message names the cause and the next step, and is shown without a stack trace. */
export class InputError extends Error {}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function errorMessage(error: unknown): string {
  // A failed connection to a name with several addresses is an AggregateError with no message of its own.
  if (error instanceof AggregateError && !error.message) return errorMessage(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** What a user is told when a command fails. */
export function failureMessage(error: unknown): string {
  return error instanceof InputError ? error.message : `This is a bug in mirrorpath: ${errorMessage(error)}`;
}
