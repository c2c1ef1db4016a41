import type { Forge } from '../provider.ts';
import { cloud, ENTERPRISE_TOKENS } from './cloud.ts';
import { CAPABILITIES, HOSTING, NAME } from './facts.ts';

export const github: Forge = {
  name: NAME,
  capabilities: CAPABILITIES,
  hosting: HOSTING,
  tokenVariables: ENTERPRISE_TOKENS,
  cloud,
  gitUser: 'x-access-token',
  guardedWorkflows: '.github/workflows/',
  setup: {
    narrowerReader: 'Use a token that can write commit statuses, and only read contents.',
    requireGate: null,
    canPinStatusSource: true,
    namesWorkflowFiles: true,
  },
  loadApp: () => import('./app.ts'),
  loadReader: () => import('./reader.ts'),
  loadWriter: () => import('./writer.ts'),
  loadHistory: () => import('./history/index.ts'),
  loadSettings: () => import('./settings.ts'),
  loadBranches: () => import('./branches.ts'),
  loadRemover: () => import('./branch-remover.ts'),
  loadWebhooks: () => import('./webhooks.ts'),
};
