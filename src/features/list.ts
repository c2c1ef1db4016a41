// Every feature, once. A line adds the feature, and gives the library whatever its index.ts exports.
export * from './branches/index.ts';
export * from './track-record/index.ts';
export * from './evaluator/index.ts';
export * from './verify/index.ts';
export * from './gemara/index.ts';
