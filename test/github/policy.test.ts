import { describePolicyContract } from '../contract/policy.ts';
import { startGitHub } from '../worlds/github/index.ts';

describePolicyContract('the GitHub stand-in', startGitHub);
