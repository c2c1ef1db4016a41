import type { Forge } from '../provider.ts';
import { CAPABILITIES, HOSTING, NAME } from './facts.ts';

/** Forgejo too. */
export const gitea: Forge = {
  name: NAME,
  capabilities: CAPABILITIES,
  hosting: HOSTING,
  tokenVariables: ['GITEA_TOKEN'],
  cloud: null,
  gitUser: 'oauth2',
  guardedWorkflows: null,
  setup: {
    narrowerReader: "Switch on the branch's merge allowlist, and leave this account off it.",
    requireGate: null,
    canPinStatusSource: false,
    namesWorkflowFiles: false,
  },
  loadApp: null,
  loadReader: () => import('./reader.ts'),
  loadWriter: () => import('./writer.ts'),
  loadHistory: () => import('./history/index.ts'),
  loadSettings: () => import('./settings.ts'),
  loadBranches: () => import('./branches.ts'),
  loadRemover: () => import('../lease-remover.ts'),
  loadWebhooks: () => import('./webhooks.ts'),
};
