// Imports point down this list only. The folders of one layer may import each other.
const layers = [
  ['action/', 'cli/', 'server/', 'mcp/', 'index\\.ts'],
  ['audit/', 'gate/'],
  ['forges/'],
  ['store/'],
  ['system/'],
  ['core/'],
];
const anyOf = (folders) => `^src/(${folders.join('|')})`;
const list = '^src/features/list\\.ts';
const inFeature = '^src/features/([^/]+)/';
const featureIndex = '^src/features/[^/]+/index\\.ts';

const downwardOnly = layers.slice(1).map((layer, index) => ({
  name: `${layer[0]}imports-point-down`,
  severity: 'error',
  from: { path: anyOf(layer) },
  to: { path: anyOf(layers.slice(0, index + 1).flat()) },
}));

module.exports = {
  forbidden: [
    ...downwardOnly,
    {
      name: 'core-does-no-io',
      severity: 'error',
      from: { path: ['^src/core/', '^src/features/[^/]+/core/'] },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?crypto$' },
    },
    {
      name: 'memory-stands-alone',
      severity: 'error',
      from: { path: '^src/features/verify/(bin|memory)/' },
      to: { path: anyOf(layers.slice(0, 3).flat()) },
    },
    {
      name: 'only-the-list-imports-a-feature',
      severity: 'error',
      from: { pathNot: [inFeature, list] },
      to: { path: inFeature },
    },
    {
      name: 'no-feature-imports-another',
      severity: 'error',
      from: { path: inFeature },
      to: { path: inFeature, pathNot: '^src/features/$1/' },
    },
    {
      name: 'a-feature-is-added-by-the-list-alone',
      severity: 'error',
      from: { pathNot: list },
      to: { path: featureIndex },
    },
    {
      name: 'a-feature-core-is-pure',
      severity: 'error',
      from: { path: '^src/features/([^/]+)/core/' },
      to: { path: '^src/', pathNot: ['^src/core/', '^src/features/$1/core/'] },
    },
    {
      name: 'a-feature-loads-the-rest-on-demand',
      severity: 'error',
      from: { path: featureIndex },
      to: {
        dynamic: false,
        // library.ts holds what the library exports, and imports only types outright.
        pathNot: ['node_modules/zod/', '^src/core/', '^src/features/(feature\\.ts|[^/]+/(core/|library\\.ts))'],
      },
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'source-uses-no-test-code', severity: 'error', from: {}, to: { path: '^(test|bench)/' } },
  ],
  options: {
    parser: 'swc',
    // The ways back from these three are imports of types or on demand, which the parser would take for cycles.
    doNotFollow: { path: ['node_modules', '^src/features/(list|feature|hooks)\\.ts'] },
  },
};
