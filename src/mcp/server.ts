import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { CallToolResult, ServerNotification, ServerRequest } from '@modelcontextprotocol/sdk/types.js';
import manifest from '../../package.json' with { type: 'json' };
import { HeadlockError } from '../core/errors.ts';
import { plainText } from '../core/text/escape.ts';
import { truncated } from '../core/text/phrases.ts';
import type { Environment } from '../forges/site.ts';
import { failure, NOTICE, success } from './answers.ts';
import { TOOLS, type Tool } from './tools.ts';

const MAX_CALLS_AT_ONCE = 32;
const MAX_MESSAGE_MEGABYTES = 10;
const HEARTBEAT_MS = 10_000;

const INSTRUCTIONS = `Headlock is a merge gate. These tools only read: none can merge, approve or set a status. ${NOTICE}`;

type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** Serves the tools on standard input and output. It ends when the input does, or fails on a message over the limit. */
export async function serveMcp(env: Environment, cwd: string): Promise<void> {
  const server = new McpServer({ name: 'headlock', version: manifest.version }, { instructions: INSTRUCTIONS });
  const hungUp = new AbortController();
  let running = 0;

  async function call(tool: Tool, input: unknown, request: Request): Promise<CallToolResult> {
    if (running >= MAX_CALLS_AT_ONCE)
      return failure(new HeadlockError(`${running} calls are running already.`, 'Call again when one has ended.'));
    running++;
    const heartbeat = startHeartbeat(request);
    try {
      return success(await tool.run(input, { env, cwd, signal: AbortSignal.any([request.signal, hungUp.signal]) }));
    } catch (error) {
      return failure(error);
    } finally {
      clearInterval(heartbeat);
      running--;
    }
  }

  for (const tool of TOOLS) {
    const { name, title, description, input: inputSchema, output: outputSchema, readsForge } = tool;
    const annotations = { readOnlyHint: true, openWorldHint: readsForge };
    server.registerTool(name, { title, description, inputSchema, outputSchema, annotations }, (input, request) =>
      call(tool, input, request),
    );
  }
  await listen(server).finally(() => hungUp.abort());
}

function listen(server: McpServer): Promise<void> {
  return new Promise((resolve, reject) => {
    // The transport closes only on a message over its limit, just after it has reported that in its own words.
    server.server.onerror = ({ message }) =>
      queueMicrotask(() => server.isConnected() && console.error(`headlock: ${plainText(truncated(message, 200))}`));
    server.server.onclose = () => {
      // An input that is only paused could keep the process alive.
      process.stdin.destroy();
      const message = `A message is over the limit of ${MAX_MESSAGE_MEGABYTES} MB, so the server has stopped.`;
      reject(new HeadlockError(message, 'Start it again, and send less.'));
    };
    process.stdin.once('end', resolve);
    // Each answer that waits for a slow client adds a listener, and Node warns of a leak at eleven.
    process.stdout.setMaxListeners(0);
    const limits = { maxBufferSize: MAX_MESSAGE_MEGABYTES * 2 ** 20 };
    server.connect(new StdioServerTransport(process.stdin, process.stdout, limits)).catch(reject);
  });
}

/** Progress keeps a client that asked for it from timing out. */
function startHeartbeat({ _meta, sendNotification }: Request): NodeJS.Timeout | undefined {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  const beat = (): void =>
    void sendNotification({ method: 'notifications/progress', params: { progressToken, progress: progress++ } }).catch(
      () => {},
    );
  beat();
  return setInterval(beat, HEARTBEAT_MS);
}
