import type { Command } from 'commander';
import { examples } from '../output.ts';

export function registerMcp(program: Command): void {
  program
    .command('mcp')
    .description('give an agent read-only tools to check, wait, audit and lint, over MCP on stdio')
    .addHelpText('after', "\nAn agent's MCP client starts it, with the same tokens and hosts as for check.")
    .addHelpText('after', examples('headlock mcp'))
    .action(async () => (await import('../../mcp/server.ts')).serveMcp(process.env, process.cwd()));
}
