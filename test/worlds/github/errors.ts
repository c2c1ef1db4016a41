/** GitHub says no: a status for REST, and the matching error type for GraphQL. */
export class Refusal extends Error {
  status: number;
  type: string;

  constructor(status: number, message: string, type?: string) {
    super(message);
    this.status = status;
    this.type = type ?? { 403: 'FORBIDDEN', 404: 'NOT_FOUND' }[status] ?? 'UNPROCESSABLE';
  }
}

export function refuse(status: number, message: string, type?: string): never {
  throw new Refusal(status, message, type);
}

const FIELD_ERRORS = {
  FORBIDDEN: 'Resource not accessible by integration',
  NOT_FOUND: 'Could not resolve to a node.',
  RESOURCE_LIMITS_EXCEEDED: 'Resource limits for this query exceeded.',
  SERVICE_UNAVAILABLE: 'Something went wrong while executing your query.',
};
export type FieldError = keyof typeof FIELD_ERRORS;

export function failField(type: FieldError): never {
  return refuse(200, FIELD_ERRORS[type], type);
}

export function unmodelled(what: string): never {
  throw new Error(`The GitHub stand-in does not model ${what}.`);
}

/** The product holds on any error, so a test could pass on a gap in the stand-in. `stop()` fails on these. */
export function reportGap(site: { gaps: string[] }, error: Error) {
  if (site.gaps.includes(error.message)) return;
  site.gaps.push(error.message);
  console.error(error);
}
