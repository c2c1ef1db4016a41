import type { Command } from 'commander';
import { registerRecord } from './record/command.ts';
import { registerTrust } from './trust/command.ts';

export function registerCommands(program: Command): void {
  registerTrust(program);
  registerRecord(program);
}
