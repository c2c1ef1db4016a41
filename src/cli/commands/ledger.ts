import type { Command } from 'commander';

export function registerLedger(_program: Command): void {}
