import { describeWriterContract } from '../contract/writer.ts';
import { startGitHub } from '../worlds/github/index.ts';

describeWriterContract('GitHub', startGitHub);
