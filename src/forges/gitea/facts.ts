import type { Capabilities } from '../../core/evidence/capabilities.ts';
import type { Hosting } from '../hosts.ts';

export const NAME = 'gitea';

export const HOSTING: Hosting = {
  publicHost: null,
  hostVariable: 'GITEA_HOST',
  ciServerVariable: 'GITHUB_SERVER_URL',
  changePath: 'pulls',
  hasSubgroups: false,
};

export const CAPABILITIES: Capabilities = {
  title: 'Gitea',
  codeowners: {
    dialect: 'regex',
    paths: ['CODEOWNERS', 'docs/CODEOWNERS', '.gitea/CODEOWNERS', '.forgejo/CODEOWNERS'],
  },
  ciPaths: ['.gitea/{workflows,actions}/**', '.forgejo/workflows/**'],
  tracksCommentEdits: false,
  hasReviewBodies: true,
  hasCheckRuns: false,
  hasReviewerBots: false,
};
