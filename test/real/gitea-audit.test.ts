import { describeAuditContract } from '../contract/audit.ts';
import { startGitea } from '../worlds/gitea/index.ts';
import { secondAfter } from '../worlds/gitea/wait.ts';

describeAuditContract('Gitea', startGitea, { nextSecond: () => secondAfter(Date.now()), idleRequests: 3 });
