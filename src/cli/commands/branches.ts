import type { Command } from 'commander';

export function registerBranches(_program: Command): void {}
