import { describeLandingContract } from '../contract/landing.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';

describeLandingContract('GitLab', startGitLab);
