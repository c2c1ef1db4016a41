import type { Command } from 'commander';

export function registerPolicyInit(_program: Command): void {}
