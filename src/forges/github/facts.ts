import type { Capabilities } from '../../core/evidence/capabilities.ts';
import type { Hosting } from '../hosts.ts';

export const NAME = 'github';

export const HOSTING: Hosting = {
  publicHost: 'github.com',
  hostVariable: 'GH_HOST',
  ciServerVariable: 'GITHUB_SERVER_URL',
  changePath: 'pull',
  hasSubgroups: false,
};

export const CAPABILITIES: Capabilities = {
  title: 'GitHub',
  codeowners: { dialect: 'last-match', paths: ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'] },
  ciPaths: ['.github/{workflows,actions}/**'],
  tracksCommentEdits: true,
  hasReviewBodies: true,
  hasCheckRuns: true,
  hasReviewerBots: true,
};
