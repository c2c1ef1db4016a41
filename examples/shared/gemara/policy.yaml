# Says what must hold, and leaves how to each repository: a rule with "satisfies" has to answer each plan.
title: Merge policy
metadata:
  id: merge-policy
  type: Policy
  gemara-version: "1.4.1"
  version: "1"
  description: The controls that are assessed before each merge.
  author: { id: platform, name: Platform team, type: Human }
  mapping-references:
    - { id: merge-controls, title: Merge controls, version: "1" }
contacts:
  responsible: [{ name: Platform team }]
  accountable: [{ name: Repository owners }]
scope:
  in: { technologies: [source-control] }
imports:
  catalogs: [{ reference-id: merge-controls }]
adherence:
  assessment-plans:
    - id: tested
      requirement-id: TESTED-1
      frequency: Before each merge
      evaluation-methods: [{ id: read-checks, type: Behavioral, mode: Automated, required: true }]
    - id: reviewed
      requirement-id: REVIEWED-1
      frequency: Before each merge
      evaluation-methods: [{ id: read-reviews, type: Behavioral, mode: Automated, required: true }]
