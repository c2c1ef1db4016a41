import { describePolicyContract } from '../contract/policy.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';

describePolicyContract('the GitLab stand-in', startGitLab);
