// Imports point down this list only. The folders of one layer may not import each other, doors excepted.
const layers = [
  ['cli/', 'server/', 'mcp/', 'index\\.ts'],
  ['reports/'],
  ['jobs/'],
  ['forges/'],
  ['scores/', 'ledger/', 'sandbox/'],
  ['gemara/', 'signing/'],
  ['core/'],
];
const anyOf = (folders) => `^src/(${folders.join('|')})`;

const downwardOnly = layers.slice(1).flatMap((layer, index) =>
  layer.map((folder) => ({
    name: `${folder}imports-point-down`,
    severity: 'error',
    from: { path: anyOf([folder]) },
    to: { path: anyOf([...layers.slice(0, index + 2).flat(), 'memory/'].filter((other) => other !== folder)) },
  })),
);

module.exports = {
  forbidden: [
    ...downwardOnly,
    {
      name: 'core-does-no-io',
      severity: 'error',
      from: { path: '^src/core/' },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?crypto$' },
    },
    {
      name: 'memory-stands-alone',
      severity: 'error',
      from: { path: '^src/memory/' },
      to: { path: anyOf(layers.slice(0, 4).flat()) },
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'source-uses-no-test-code', severity: 'error', from: {}, to: { path: '^(test|bench)/' } },
  ],
  options: { parser: 'swc', doNotFollow: { path: 'node_modules' } },
};
