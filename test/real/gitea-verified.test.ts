import { describeVerifiedContract } from '../contract/verified.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeVerifiedContract('Gitea', startGitea);
