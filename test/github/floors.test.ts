import { describeFloorsContract } from '../contract/floors.ts';
import { startGitHub } from '../worlds/github/index.ts';

describeFloorsContract('the GitHub stand-in', startGitHub);
