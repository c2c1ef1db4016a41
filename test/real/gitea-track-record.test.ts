import { describeTrackRecordContract } from '../contract/track-record.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeTrackRecordContract('Gitea', startGitea);
