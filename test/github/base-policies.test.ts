import { describeBasePoliciesContract } from '../contract/base-policies.ts';
import { startGitHub } from '../worlds/github/index.ts';

describeBasePoliciesContract('the GitHub stand-in', startGitHub);
