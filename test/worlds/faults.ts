// Ways for one request to go wrong. A fault is given `forward`, which it may or may not call, and gives the answer.
export type Answer = {
  status: number;
  headers: Record<string, string | string[]>;
  body: Buffer;
  /** Drop the connection with no answer, never answer, or drop it halfway through the body. */
  ending?: 'reset' | 'hang' | 'cut';
};
export type Fault = (forward: () => Promise<Answer>) => Promise<Answer>;

const JSON_TYPE = { 'content-type': 'application/json' };
const NOTHING = { status: 0, headers: {}, body: Buffer.alloc(0) };

export const isJson = ({ headers }: Answer) => String(headers['content-type']).includes('json');

/** Answers without forwarding. */
export function respond(status: number, body: unknown, headers = {}): Fault {
  return async () => ({ status, headers: { ...JSON_TYPE, ...headers }, body: Buffer.from(JSON.stringify(body)) });
}

/** Lets the forge act, and loses its answer. */
function afterForwarding(fault: Fault): Fault {
  return async (forward) => {
    await forward();
    return fault(forward);
  };
}

/** Lets `edit` alter a JSON answer in place. */
export function editJson(edit: (json: any) => unknown): Fault {
  return async (forward) => {
    const answer = await forward();
    if (!isJson(answer) || answer.body.length === 0) return answer;
    const json = JSON.parse(answer.body.toString());
    edit(json);
    return { ...answer, body: Buffer.from(JSON.stringify(json)) };
  };
}

function* places(value, path: string[] = []): Generator<[path: string[], value: any]> {
  yield [path, value];
  if (typeof value !== 'object' || value === null) return;
  for (const [key, inner] of Object.entries(value)) yield* places(inner, [...path, key]);
}

const at = (json, path: string[]) => path.reduce((value, key) => value?.[key], json);
const pathsWhere = (json, wanted) => [...places(json)].flatMap(([path, value]) => (wanted(value, path) ? [path] : []));

/** Where an answer has lists with something in them: each is a path for `dropElement`. */
export const listPaths = (json): string[][] => pathsWhere(json, (value) => Array.isArray(value) && value.length > 0);

/** Where a GraphQL answer has objects: each is a path for `failField`. */
export const fieldPaths = (json): string[][] =>
  pathsWhere(
    json,
    (value, path) => path[0] === 'data' && path.length > 1 && typeof value === 'object' && value !== null,
  );

/** Drops one element, by default the longest list's last, and leaves counts and headers as they were. */
export function dropElement(path?: string[], index = -1): Fault {
  return editJson((json) => {
    const lists = (path ? [path] : listPaths(json)).map((each) => at(json, each));
    lists.sort((a, b) => b.length - a.length)[0]?.splice(index, 1);
  });
}

/** Nulls one field of a GraphQL answer, by default its first connection, and says so in `errors` unless `silent`. */
export function failField(path?: string[], { silent = false } = {}): Fault {
  return editJson((json) => {
    const fields = fieldPaths(json);
    const target = path ?? fields.find((each) => at(json, each).nodes) ?? fields[0];
    if (!target || !at(json, target)) return;
    at(json, target.slice(0, -1))[target.at(-1)] = null;
    const error = {
      type: 'RESOURCE_LIMITS_EXCEEDED',
      message: 'Resource limits for this query exceeded.',
      path: target.slice(1).map((key) => (/^\d+$/.test(key) ? Number(key) : key)),
    };
    if (!silent) json.errors = [...(json.errors ?? []), error];
  });
}

/** GitHub's GraphQL says it with 200; everything else with 403 or 429. */
export function rateLimit({ seconds = 1, status = 429 } = {}): Fault {
  const message = 'API rate limit exceeded';
  return (forward) => {
    const reset = String(Math.ceil(Date.now() / 1000) + seconds);
    const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
    if (status === 200) return respond(200, { errors: [{ type: 'RATE_LIMITED', message }] }, headers)(forward);
    return respond(status, { message }, { ...headers, 'retry-after': String(seconds) })(forward);
  };
}

const refused: Fault = async () => ({ ...NOTHING, ending: 'reset' });
const hang: Fault = async () => ({ ...NOTHING, ending: 'hang' });

export const FAULTS = {
  /** The connection drops before the forge sees the request. */
  refused,
  /** It drops after the forge has acted. */
  reset: afterForwarding(refused),
  '500': respond(500, { message: 'Internal Server Error' }),
  /** After the forge has acted. */
  '502': afterForwarding(respond(502, { message: 'Bad Gateway' })),
  'rate-limit': rateLimit(),
  cut: async (forward) => ({ ...(await forward()), ending: 'cut' }),
  /** A proxy's sign-in page, with 200. */
  html: async () => ({ status: 200, headers: { 'content-type': 'text/html' }, body: Buffer.from('<h1>Sign in</h1>') }),
  'drop-element': dropElement(),
  partial: failField(),
  hang,
  'hang-after': afterForwarding(hang),
} satisfies Record<string, Fault>;

/** Only a forge that stays silent gets a short time-out: a slow machine must not add faults of its own. */
export function timeoutUnder(fault?: Fault) {
  const isSilent = fault === FAULTS.hang || fault === FAULTS['hang-after'];
  return { HEADLOCK_REQUEST_TIMEOUT: isSilent ? '4s' : '1m' };
}
