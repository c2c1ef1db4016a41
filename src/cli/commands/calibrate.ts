import type { Command } from 'commander';

export function registerCalibrate(_program: Command): void {}
