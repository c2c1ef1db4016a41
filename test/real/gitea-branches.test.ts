import { describeBranchFaultContract } from '../contract/branch-faults.ts';
import { describeBranchesContract } from '../contract/branches.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeBranchesContract('Gitea', startGitea);
describeBranchFaultContract('Gitea', startGitea);
