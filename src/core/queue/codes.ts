export const QUEUE_CODES = {
  'queue-testing': 'A combined commit that holds the pull request is being tested.',
  'queue-conflict': 'The pull request conflicts with the base, or with one that is ahead of it in the queue.',
  'queue-retrying': 'The pull request failed on a combined commit, and is being tested once more.',
  'queue-failed': 'The pull request failed twice on a base that is green by itself, and was taken out of the queue.',
  'queue-base-red': 'The base fails by itself, so only a pull request that fixes it can land.',
  'queue-unfinished': 'A landing stopped half way, and the base is being tested by itself.',
  'queue-alarm': 'A landing left the base on a tree that has not passed CI. The queue is stopped.',
};
