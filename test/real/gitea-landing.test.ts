import { describeLandingContract } from '../contract/landing.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeLandingContract('Gitea', startGitea);
