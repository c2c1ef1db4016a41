import { describeCheckContract } from '../contract/check.ts';
import { startGitHub } from '../worlds/github/index.ts';

describeCheckContract('GitHub', startGitHub);
