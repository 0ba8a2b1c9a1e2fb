/** A fault that the user can mend. Its message names the cause and the next step, and is shown without a stack. */
export class UserError extends Error {
  constructor(
    message: string,
    /** Lets a front offer a button for the next step, such as `model-missing`. */
    readonly code?: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of a system error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
