// Reading a GraphQL answer, in which any one field can have failed.
import * as z from 'zod';
import { expectShape } from '../http/client.ts';
import { ForgeError } from '../http/error.ts';

const Reported = z.object({
  message: z.string(),
  type: z.string().optional(),
  path: z.array(z.union([z.string(), z.number()])).nullish(),
  extensions: z.object({ code: z.string().optional(), fieldName: z.string().optional() }).nullish(),
});
export type Reported = z.infer<typeof Reported>;

export const Envelope = z.object({
  data: z.record(z.string(), z.unknown()).nullish(),
  errors: z.array(Reported).default([]),
});

/** A secondary limit can come with neither a type nor a code. */
export function isRateLimit({ type, extensions, message }: Reported): boolean {
  return /rate.limit/i.test(type ?? extensions?.code ?? message);
}

/** The errors that a retry does not fix. */
export function isRefusal(type: string | undefined): boolean {
  return type === 'FORBIDDEN' || type === 'NOT_FOUND' || type === 'INSUFFICIENT_SCOPES';
}

/** The errors that a smaller query may avoid. */
export function isTooHeavy(type: string | undefined): boolean {
  return type === 'RESOURCE_LIMITS_EXCEEDED' || type === 'MAX_NODE_LIMIT_EXCEEDED';
}

/** The server's schema lacks a field, as an older Enterprise Server's does. */
export class UnknownField extends ForgeError {
  readonly field: string | undefined;

  constructor(message: string, field: string | undefined) {
    super(message, 'Upgrade the server: Headlock needs GitHub Enterprise Server 3.15 or later.', {
      kind: 'unsupported',
    });
    this.field = field;
  }
}

/** Replaces the value wherever GitHub reported an error, so that the null there can never pass for "none". */
export class Failure {
  readonly type: string | undefined;
  readonly message: string;
  /** False where the error is about a field further in, whose null has spread to this place. */
  readonly isHere: boolean;

  constructor(type: string | undefined, message: string, isHere = true) {
    this.type = type;
    this.message = message;
    this.isHere = isHere;
  }

  toError(): ForgeError {
    const message = `GitHub reported: ${this.message.replace(/\.$/, '')}.`;
    return isRefusal(this.type)
      ? new ForgeError(message, "Check the URL and the token's permissions.", { kind: 'forbidden' })
      : new ForgeError(message, 'Try again.', { transient: true, tooHeavy: isTooHeavy(this.type) });
  }
}

type Container = Record<string | number, unknown>;
type Path = readonly (string | number)[];

function isContainer(value: unknown): value is Container {
  return typeof value === 'object' && value !== null && !(value instanceof Failure);
}

export function plant(container: Container, [key = '', ...rest]: Path, failure: Failure): void {
  const child = Object.hasOwn(container, key) ? container[key] : undefined;
  if (rest.length > 0 && isContainer(child)) return plant(child, rest, failure);
  // One error must not hide another of a different type.
  const isHere = rest.length === 0 && (!(child instanceof Failure) || isFailure(child, failure.type));
  const value = new Failure(failure.type, failure.message, isHere);
  Object.defineProperty(container, key, { value, enumerable: true, configurable: true, writable: true });
}

/** Whether GitHub reported this type of error for exactly this value. */
export function isFailure(value: unknown, type: string | undefined): boolean {
  return value instanceof Failure && value.isHere && value.type === type;
}

/** Whether GitHub says that there is no such thing. */
export function isAbsent(value: unknown): boolean {
  return value === null || isFailure(value, 'NOT_FOUND');
}

/** The value at a path, or the Failure or null found on the way to it. */
export function at(data: unknown, ...path: Path): unknown {
  return path.reduce((value, key) => (isContainer(value) ? value[key] : value), data);
}

export function failuresIn(value: unknown, found: Failure[] = []): Failure[] {
  if (value instanceof Failure) found.push(value);
  else if (isContainer(value)) for (const key in value) failuresIn(value[key], found);
  return found;
}

/** A copy in which each field named `field` that failed with `type` is null. Every other error stays. */
export function tolerating(value: unknown, field: string, type: string): unknown {
  if (Array.isArray(value)) return value.map((item) => tolerating(item, field, type));
  if (!isContainer(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [
      key,
      key === field && isFailure(child, type) ? null : tolerating(child, field, type),
    ]),
  );
}

/** The value, if it has the shape and no error was reported anywhere inside it. */
export function take<T>(schema: z.ZodType<T>, value: unknown): T {
  const [failure] = failuresIn(value);
  if (failure) throw failure.toError();
  return expectShape(schema, value);
}
