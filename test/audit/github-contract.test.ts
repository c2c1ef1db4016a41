import { describeAuditContract } from '../contract/audit.ts';
import { startGitHub } from '../worlds/github/index.ts';

describeAuditContract('GitHub', startGitHub);
