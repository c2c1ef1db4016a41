import type { Capabilities } from '../../core/evidence/capabilities.ts';
import type { Hosting } from '../hosts.ts';

export const NAME = 'gitlab';

export const HOSTING: Hosting = {
  publicHost: 'gitlab.com',
  hostVariable: 'GITLAB_HOST',
  ciServerVariable: 'CI_SERVER_URL',
  changePath: '-/merge_requests',
  hasSubgroups: true,
};

export const CAPABILITIES: Capabilities = {
  title: 'GitLab',
  codeowners: { dialect: 'sections', paths: ['CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS'] },
  ciPaths: ['**/*.gitlab-ci.{yml,yaml}', '.gitlab/ci/**'],
  tracksCommentEdits: true,
  hasReviewBodies: false,
  hasCheckRuns: false,
  hasReviewerBots: false,
};
