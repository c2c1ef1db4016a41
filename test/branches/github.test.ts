import { describeBranchFaultContract } from '../contract/branch-faults.ts';
import { describeBranchesContract } from '../contract/branches.ts';
import { startGitHub } from '../worlds/github/index.ts';

describeBranchesContract('GitHub', startGitHub);
describeBranchFaultContract('GitHub', startGitHub);
