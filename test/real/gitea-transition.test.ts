import { describeTransitionContract } from '../contract/transition.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeTransitionContract('Gitea', startGitea);
