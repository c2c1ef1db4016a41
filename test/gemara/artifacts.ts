// One small artifact of each type, which between them use every key that Gemara allows.
const at = '2026-03-01T09:00:00Z';
const span = { start: at, end: '2026-03-01T10:00:00.5+01:00' };
const contact = { name: 'Platform team', affiliation: 'Acme', email: 'platform@example.com', social: '@platform' };
const raci = { responsible: [contact], accountable: [{ name: 'Owners' }], consulted: [contact], informed: [contact] };
const tool = { id: 'gate', name: 'Gate', type: 'Software' };
const target = { ...tool, environment: 'production', owner: contact };
const group = (id) => ({ id, title: id, description: `About ${id}.` });
const entry = (id) => ({ 'reference-id': 'merge', 'entry-id': id });
const entries = { 'reference-id': 'merge', remarks: 'In part.', entries: [{ 'reference-id': 'CI' }] };
const evidence = {
  id: 'run',
  type: 'check-run',
  'collected-at': at,
  description: 'The test run.',
  payload: { anything: [1, null] },
  source: { ...entry('CI'), coordinate: '/runs/1', digest: 'sha256:00ff', remarks: 'Read once.' },
};

const metadata = (type) => ({
  id: 'sample',
  type,
  'gemara-version': '1.4.1',
  version: '1',
  date: at,
  description: 'A sample.',
  author: { ...tool, version: '1', description: 'Merges.', uri: 'https://example.com', contact },
  'mapping-references': [{ id: 'merge', title: 'Merge', version: '1', description: 'Rules.', url: 'file:///m.yml' }],
  'applicability-groups': [group('all')],
  draft: true,
  lexicon: { 'reference-id': 'merge' },
});

const requirement = { id: 'CI.1', text: 'Tests pass.', applicability: ['all'], recommendation: 'Run them.' };
const retired = { id: 'CI.2', text: 'Gone.', applicability: ['all'], state: 'Retired', 'replaced-by': entry('CI.1') };
const control = { id: 'CI', title: 'Tests', objective: 'Catch faults.', group: 'quality' };
const method = { id: 'read', type: 'Intent', mode: 'Automated' };
const imported = {
  'reference-id': 'merge',
  exclusions: ['CI.2'],
  constraints: [{ id: 'fast', 'target-id': 'CI', text: 'Within an hour.' }],
};
const modification = {
  ...requirement,
  'target-id': 'CI.1',
  'modification-type': 'Modify',
  'modification-rationale': 'Clearer.',
};
const plan = {
  id: 'plan',
  'requirement-id': 'CI.1',
  frequency: 'each change',
  'evaluation-methods': [method],
  'evidence-requirements': 'A run.',
  parameters: [{ id: 'check', label: 'Check', description: 'Its name.', 'accepted-values': ['test'] }],
};
const assessment = {
  requirement: entry('CI.1'),
  plan: { ...entry('plan'), remarks: 'As planned.' },
  description: 'Reads the checks.',
  result: 'Failed',
  message: 'One is red.',
  applicability: ['all'],
  steps: ['checks'],
  'steps-executed': 1,
  ...span,
  recommendation: 'Fix it.',
  'confidence-level': 'High',
  evidence: [evidence],
};

export const artifacts = {
  ControlCatalog: {
    title: 'Merge controls',
    metadata: metadata('ControlCatalog'),
    groups: [group('quality')],
    extends: [{ 'reference-id': 'merge' }],
    imports: [entries],
    controls: [
      { ...control, 'assessment-requirements': [requirement, retired], guidelines: [entries], threats: [entries] },
      {
        ...control,
        id: 'OLD',
        state: 'Deprecated',
        'replaced-by': entry('CI'),
        'assessment-requirements': [{ ...requirement, id: 'OLD.1', state: 'Draft' }],
      },
    ],
  },
  Policy: {
    title: 'Merge policy',
    metadata: metadata('Policy'),
    contacts: raci,
    scope: {
      in: { technologies: ['git'], geopolitical: ['EU'], sensitivity: ['public'] },
      out: { users: ['bots'], groups: ['docs'] },
    },
    imports: {
      policies: [{ 'reference-id': 'merge' }],
      catalogs: [{ ...imported, 'assessment-requirement-modifications': [modification] }],
      guidance: [imported],
    },
    'implementation-plan': {
      'notification-process': 'By mail.',
      'evaluation-timeline': { ...span, notes: 'First.' },
      'enforcement-timeline': { start: at, notes: 'Then.' },
    },
    risks: {
      mitigated: [{ id: 'faults', risk: entry('R1') }],
      accepted: [{ id: 'rest', 'target-id': 'faults', risk: entry('R1'), scope: { in: {} }, justification: 'Small.' }],
    },
    adherence: {
      'evaluation-methods': [{ ...method, required: true, description: 'Reads.', executor: tool }],
      'assessment-plans': [plan],
      'enforcement-methods': [{ id: 'hold', type: 'Gate', mode: 'Manual' }],
      'non-compliance': 'Held.',
    },
  },
  EvaluationLog: {
    metadata: metadata('EvaluationLog'),
    target,
    result: 'Failed',
    evaluations: [
      { name: 'Tests', result: 'Failed', message: 'Red.', control: entry('CI'), 'assessment-logs': [assessment] },
    ],
  },
  EnforcementLog: {
    metadata: metadata('EnforcementLog'),
    target,
    disposition: 'Enforced',
    actions: [
      {
        disposition: 'Enforced',
        method: entry('hold'),
        message: 'Held.',
        ...span,
        steps: ['hold'],
        justification: {
          assessments: [{ result: 'Failed', requirement: entry('CI.1'), plan: entry('plan'), log: entry('CI') }],
          exceptions: [{ 'reference-id': 'merge' }],
        },
      },
    ],
  },
  AuditLog: {
    metadata: metadata('AuditLog'),
    target,
    owner: raci,
    summary: 'One early merge.',
    criteria: [{ 'reference-id': 'merge' }],
    results: [
      {
        id: 'early',
        title: 'Early merge',
        type: 'Finding',
        description: 'Merged before its tests ended.',
        'criteria-reference': entries,
        evidence: [evidence],
        recommendations: [{ id: 'require', text: 'Require the check.', required: true }],
      },
    ],
  },
};
