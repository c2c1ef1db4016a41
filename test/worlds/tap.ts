// A loopback proxy in front of any world, which records what the product asks, slows it down and spoils it.
import { once } from 'node:events';
import {
  Agent,
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request,
  type ServerResponse,
} from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Answer, FAULTS, type Fault, isJson } from './faults.ts';
import { listen } from './loopback.ts';
import type { World } from './world.ts';

export * from './faults.ts';

export type TappedRequest = {
  /** Counts from 1, and starts again at `clear()`. */
  number: number;
  method: string;
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  /** Anything but a GET, a HEAD or a GraphQL query. */
  isWrite: boolean;
  /** One more than the deepest request that was answered before this one began. */
  depth: number;
  /** Whether a fault changed what the product got. Some cannot: `partial` needs a GraphQL answer. */
  spoiled: boolean;
  /** What the product got. */
  response?: { status: number; body: string };
};

/** A request's number, a pattern for `METHOD /path`, or a test. */
export type Match = number | RegExp | ((request: TappedRequest) => boolean);
export type Tap = Awaited<ReturnType<typeof tap>>;
type Hook = (request: TappedRequest) => unknown;
type Rule<T> = { match: Match; times: number; action: T };

const NOT_FORWARDED = ['connection', 'keep-alive', 'transfer-encoding', 'content-length', 'accept-encoding', 'host'];

const endToEnd = (headers: object) => Object.entries(headers).filter(([name]) => !NOT_FORWARDED.includes(name));

function matches(match: Match, request: TappedRequest): boolean {
  if (typeof match === 'number') return request.number === match;
  return match instanceof RegExp ? match.test(`${request.method} ${request.path}`) : match(request);
}

function isWrite(method: string, path: string, body: string): boolean {
  return path.endsWith('/graphql') ? /"query":\s*"(\s|\\n)*mutation\b/.test(body) : !['GET', 'HEAD'].includes(method);
}

function deliver(response: ServerResponse, { status, headers, body, ending }: Answer) {
  if (ending === 'hang') return;
  if (ending === 'reset') return void response.destroy();
  response.writeHead(status, { ...headers, 'content-length': body.length });
  if (ending === 'cut') response.write(body.subarray(0, body.length >> 1), () => response.destroy());
  else response.end(body);
}

export async function tap(world: Pick<World, 'repoUrl' | 'env' | 'writerEnv'>, { latency = 0 } = {}) {
  const forge = new URL(world.repoUrl);
  const agent = new Agent({ keepAlive: true, timeout: 4000 });
  const rules = { before: [] as Rule<Hook>[], fault: [] as Rule<Fault>[], after: [] as Rule<Hook>[] };
  const hookErrors = [];
  let answeredDepth = 0;

  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
    handle(incoming, response).catch(() => response.destroy());
  });
  const { host, close } = await listen(server);
  const forgeHost = new RegExp(`${forge.host.replaceAll('.', '\\.')}(?!\\d)`, 'g');
  const through = (text: string) => text.replaceAll(forgeHost, host);
  const allThrough = (pairs: [string, any][]) =>
    Object.fromEntries(pairs.map(([name, value]) => [name, typeof value === 'string' ? through(value) : value]));

  /** Links in the answer are made to name the tap, so that the product meets one host only. */
  async function forward({ method, path, headers }: TappedRequest, body: Buffer): Promise<Answer> {
    const outgoing = request(forge.origin, { method, path, headers: Object.fromEntries(endToEnd(headers)), agent });
    const [response] = await once(outgoing.end(body), 'response');
    const answer = {
      status: response.statusCode,
      headers: allThrough(endToEnd(response.headers)),
      body: await buffer(response),
    };
    return isJson(answer) ? { ...answer, body: Buffer.from(through(answer.body.toString())) } : answer;
  }

  const take = <T>(rule: Rule<T>, tapped: TappedRequest) => matches(rule.match, tapped) && rule.times-- > 0;

  async function runHooks(hooks: Rule<Hook>[], tapped: TappedRequest) {
    try {
      for (const hook of hooks) if (take(hook, tapped)) await hook.action(tapped);
    } catch (error) {
      hookErrors.push(error);
    }
  }

  async function answerTo(tapped: TappedRequest, body: Buffer): Promise<Answer> {
    const fault = rules.fault.find((rule) => take(rule, tapped))?.action;
    if (!fault) return forward(tapped, body);
    let real: Answer;
    const answer = await fault(async () => (real = await forward(tapped, body)));
    const content = (each: Answer) =>
      isJson(each) && each.body.length > 0 ? JSON.stringify(JSON.parse(String(each.body))) : String(each.body);
    tapped.spoiled = answer.ending !== undefined || answer.status !== real?.status || content(answer) !== content(real);
    return answer;
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse) {
    const { method, url: path, headers } = incoming;
    const depth = answeredDepth + 1;
    const bytes = await buffer(incoming);
    const body = bytes.toString();
    const number = self.requests.length + 1;
    const tapped: TappedRequest = {
      number,
      method,
      path,
      headers,
      body,
      isWrite: isWrite(method, path, body),
      depth,
      spoiled: false,
    };
    self.requests.push(tapped);
    const answerAt = performance.now() + self.latency;
    if (self.latency > 0) await sleep(self.latency / 2);
    await runHooks(rules.before, tapped);
    const answer = await answerTo(tapped, bytes);
    tapped.response = { status: answer.status, body: answer.body.toString() };
    await runHooks(rules.after, tapped);
    if (self.latency > 0) await sleep(Math.max(answerAt - performance.now(), 0));
    if (self.requests[number - 1] === tapped) answeredDepth = Math.max(answeredDepth, depth);
    const date = new Date(Date.now() + self.clockLeadMs).toUTCString();
    deliver(response, self.clockLeadMs === 0 ? answer : { ...answer, headers: { ...answer.headers, date } });
  }

  const self = {
    env: allThrough(Object.entries(world.env)) as Record<string, string>,
    writerEnv: allThrough(Object.entries(world.writerEnv)) as Record<string, string>,
    /** A URL of the world, by way of the tap. */
    url: through,
    requests: [] as TappedRequest[],
    /** The least that a round trip takes, in milliseconds. The forge's own work counts towards it. */
    latency,
    /** How far the `Date` header of each answer is ahead of this machine's clock. */
    clockLeadMs: 0,
    /** The longest chain of requests that waited for one another. Set a latency, or those sent together may not overlap. */
    get roundTrips() {
      return self.requests.reduce((deepest, { depth }) => Math.max(deepest, depth), 0);
    },
    /** Spoils every request that matches, or the first `times` of them. */
    fail(match: Match, fault: keyof typeof FAULTS | Fault, { times = Infinity } = {}) {
      rules.fault.push({ match, times, action: typeof fault === 'function' ? fault : FAULTS[fault] });
    },
    /** Runs once, or `times` times, and is awaited before the forge sees the request. */
    before: (match: Match, action: Hook, { times = 1 } = {}) => void rules.before.push({ match, times, action }),
    /** Likewise, after the forge has answered and before the product hears of it. */
    after: (match: Match, action: Hook, { times = 1 } = {}) => void rules.after.push({ match, times, action }),
    /** Forgets requests, faults and hooks. */
    clear() {
      for (const list of [self.requests, ...Object.values(rules)]) list.length = 0;
      answeredDepth = 0;
    },
    /** From now on connections are really refused. Throws what a hook threw. */
    async stop() {
      await close();
      agent.destroy();
      if (hookErrors.length > 0) throw hookErrors[0];
    },
  };
  return self;
}
