import { describeTransitionContract } from '../contract/transition.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';

describeTransitionContract('the GitHub stand-in', startGitHub);
describeTransitionContract('the GitLab stand-in', startGitLab);
