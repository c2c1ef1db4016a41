import { describeAuditContract } from '../contract/audit.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';

// GitLab rebases by pushing a new head, so its merge of a branch that is behind makes a merge commit.
describeAuditContract('GitLab', startGitLab, { idleRequests: 4, rebase: 'merge' });
