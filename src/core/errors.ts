/** A problem that the user can mend. Doors print it with no stack trace, and the command exits 2. */
export class HeadlockError extends Error {
  override readonly name: string = 'HeadlockError';
  /** What to do about it. */
  readonly next: string;

  constructor(message: string, next: string, options?: ErrorOptions) {
    super(message, options);
    this.next = next;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
