# Headlock in GitLab CI. Copy this file to .gitlab/ci/ and `include` it. docs/gitlab.md lists the variables to set.

.headlock:
  image: node:22
  inherit: { default: false, variables: false }
  dependencies: [] # no job's artifacts
  variables:
    GIT_STRATEGY: none # it reads through the API, and runs none of the project's code
    GITLAB_HOST: $CI_SERVER_URL
  before_script:
    - npm install --global --ignore-scripts "$HEADLOCK_PACKAGE"

# Judges every open merge request, publishes its status, merges what a grant covers, and takes off the train what no
# longer qualifies. It runs the default branch's copy of this file, so no merge request can reach its tokens.
headlock-sweep:
  extends: .headlock
  resource_group: headlock
  environment: { name: headlock, action: access } # scope the tokens to this, and other jobs do not get them
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - headlock sweep "$CI_PROJECT_URL" --publish

# Judges a merge request once more at the end of its train pipeline, whoever put it on the train.
headlock-train:
  extends: .headlock
  stage: .post
  variables:
    GITLAB_TOKEN: $HEADLOCK_READ_TOKEN
  rules:
    - if: $CI_MERGE_REQUEST_EVENT_TYPE == "merge_train"
  script:
    - headlock check "$CI_MERGE_REQUEST_PROJECT_URL/-/merge_requests/$CI_MERGE_REQUEST_IID" --wait --timeout "${HEADLOCK_TRAIN_WAIT:-2m}"
