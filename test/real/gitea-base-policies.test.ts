import { describeBasePoliciesContract } from '../contract/base-policies.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeBasePoliciesContract('Gitea', startGitea);
