# Headlock in GitLab CI. docs/gitlab.md lists the variables to set.
#
# For the sweep, make this file the .gitlab-ci.yml of a new, empty project, and add the schedule there. A schedule runs
# every job of its branch that has no rule against it, so in the project that is judged it would run the deploys too.
# For the train job, copy this file to .gitlab/ci/ in the project that is judged, and `include` it.

.headlock:
  image: node:22
  inherit: { default: false, variables: false }
  dependencies: [] # no job's artifacts
  variables:
    GIT_STRATEGY: none # it reads through the API, and runs none of the project's code
  before_script:
    - npm install --global --ignore-scripts "$HEADLOCK_PACKAGE"

# Judges every open merge request, publishes its status, merges what a grant covers, and takes off the train what no
# longer qualifies. The schedule's variable HEADLOCK_PROJECT names the project, such as acme/platform/api.
headlock-sweep:
  extends: .headlock
  needs: [] # no other job can delay or skip it
  resource_group: headlock
  environment: { name: headlock, action: access } # scope the tokens to this, and other jobs do not get them
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $HEADLOCK_PROJECT
  script:
    # Set here, because a project's or group's variable of the same name beats the job's `variables`.
    - export GITLAB_HOST="$CI_SERVER_URL"
    # The job's disk ends with it. Unless HEADLOCK_LEDGER is a postgres:// URL, this branch keeps receipts and caps.
    - export HEADLOCK_LEDGER_BRANCH=headlock/ledger
    - headlock sweep "$CI_SERVER_URL/$HEADLOCK_PROJECT" --publish

# Judges a merge request once more at the end of its train pipeline, whoever put it on the train.
headlock-train:
  extends: .headlock
  stage: .post
  rules:
    - if: $CI_MERGE_REQUEST_EVENT_TYPE == "merge_train"
  script:
    - export GITLAB_HOST="$CI_SERVER_URL" GITLAB_TOKEN="${HEADLOCK_READ_TOKEN:?set it to a token with the scope read_api}"
    - headlock check "$CI_MERGE_REQUEST_PROJECT_URL/-/merge_requests/$CI_MERGE_REQUEST_IID" --wait --timeout "${HEADLOCK_TRAIN_WAIT:-2m}"
