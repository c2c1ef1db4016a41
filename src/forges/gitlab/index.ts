import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import type { Forge } from '../provider.ts';
import { CAPABILITIES, HOSTING, NAME } from './facts.ts';

export const gitlab: Forge = {
  name: NAME,
  capabilities: CAPABILITIES,
  hosting: HOSTING,
  tokenVariables: ['GITLAB_TOKEN'],
  cloud: null,
  gitUser: 'oauth2',
  guardedWorkflows: null,
  setup: {
    narrowerReader: 'Use the read_api scope or, to publish, an account that is not allowed to merge into the branch.',
    requireGate: {
      unknown: 'Open a merge request, which shows the status checks.',
      failed: `Add an external status check named ${GATE_STATUS}, and switch on "Status checks must succeed". That takes Ultimate.`,
    },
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
