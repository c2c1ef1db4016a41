import { describePolicyContract } from '../contract/policy.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describePolicyContract('Gitea', startGitea);
