import { InvalidDocument } from '../../src/core/document/problems.ts';

/** The located problems that `read` throws: none if it returns. */
export function problemsOf(read) {
  try {
    read();
    return [];
  } catch (error) {
    if (error instanceof InvalidDocument) return error.problems;
    throw error;
  }
}
