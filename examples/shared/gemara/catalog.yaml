title: Merge controls
metadata:
  id: merge-controls
  type: ControlCatalog
  gemara-version: "1.4.1"
  version: "1"
  description: What every pull request must meet.
  author: { id: platform, name: Platform team, type: Human }
  applicability-groups:
    - { id: change, title: Pull request, description: A pull or merge request. }
groups:
  - { id: merging, title: Merging, description: Controls on merging. }
controls:
  - id: TESTED
    title: Tested
    objective: No untested code reaches the default branch.
    group: merging
    assessment-requirements:
      - { id: TESTED-1, text: The test suite MUST pass on the head., applicability: [change] }
  - id: REVIEWED
    title: Reviewed
    objective: No unreviewed code reaches the default branch.
    group: merging
    assessment-requirements:
      - { id: REVIEWED-1, text: Someone other than the author MUST review the head., applicability: [change] }
