import { describeLandingContract } from '../contract/landing.ts';
import { startGitHub } from '../worlds/github/index.ts';

describeLandingContract('GitHub', startGitHub);
