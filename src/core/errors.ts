/** Why something could not be read or done. Code branches on this, never on a message. */
export const FAILURE_KINDS = [
  /** No answer, or an unusable one. Trying again may work. */
  'unavailable',
  'rate-limited',
  /** The token may not see it, or it does not exist: forges answer both alike. */
  'forbidden',
  /** Past a limit of the forge's, or of Headlock's. */
  'too-large',
  /** It was read, but is not what it should be. */
  'invalid',
  /** This forge does not offer it. */
  'unsupported',
  /** The policy at that time did not need it. */
  'not-collected',
  /** The forge shows only its present state. */
  'no-history',
  /** The forge has deleted it. */
  'expired',
] as const;
export type FailureKind = (typeof FAILURE_KINDS)[number];

/** A problem that the user can fix. Entry points print it with no stack trace, and the command exits 2. */
export class HeadlockError extends Error {
  override readonly name: string = 'HeadlockError';
  /** What to do about it. */
  readonly next: string;
  readonly kind: FailureKind;

  constructor(message: string, next: string, options?: ErrorOptions & { readonly kind?: FailureKind }) {
    super(message, options);
    this.next = next;
    this.kind = options?.kind ?? 'invalid';
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
