// Imports point down this list only. The folders of one layer may import each other.
const layers = [
  ['cli/', 'server/', 'mcp/', 'index\\.ts'],
  ['audit/', 'gate/'],
  ['forges/'],
  ['store/'],
  ['system/'],
  ['core/'],
];
const anyOf = (folders) => `^src/(${folders.join('|')})`;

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
      from: { path: '^src/features/verify/memory/' },
      to: { path: anyOf(layers.slice(0, 3).flat()) },
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'source-uses-no-test-code', severity: 'error', from: {}, to: { path: '^(test|bench)/' } },
  ],
  options: { parser: 'swc', doNotFollow: { path: 'node_modules' } },
};
