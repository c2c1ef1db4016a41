import { describeBranchFaultContract } from '../contract/branch-faults.ts';
import { describeBranchesContract } from '../contract/branches.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';

describeBranchesContract('GitLab', startGitLab);
describeBranchFaultContract('GitLab', startGitLab);
