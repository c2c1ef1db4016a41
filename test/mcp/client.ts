import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { COMMAND, cleanEnvironment, scratchFolder } from '../support/cli.ts';

/** The official client on the built command. Once it has listed the tools, it holds each answer to its schema. */
export async function connect(env = {}, cwd = scratchFolder(), args = [COMMAND, 'mcp']) {
  const client = new Client({ name: 'test', version: '1' });
  const transport = new StdioClientTransport({ command: process.execPath, args, env: cleanEnvironment(env), cwd });
  await client.connect(transport);
  const { tools } = await client.listTools();
  async function call(name, input = {}, options = {}) {
    const { content, isError, structuredContent } = await client.callTool(
      { name, arguments: input },
      undefined,
      options,
    );
    return isError ? { isError, text: content[0].text } : structuredContent;
  }
  return { client, tools, call, close: () => client.close() };
}
