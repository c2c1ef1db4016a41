import { describeWriterContract } from '../contract/writer.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeWriterContract('Gitea', startGitea);
