import { entriesOf, modeOf, oidOf, typeOf } from '../../github/git/tree.ts';
import { findCommit } from '../repository.ts';
import { found, type ProjectCall, paged } from './call.ts';

/** Below `/projects/:id`. */
export const TREE_ROUTES = {
  'GET /repository/tree'(call: ProjectCall) {
    const { tree } = found(findCommit(call.project, call.query.ref ?? 'HEAD'), 'Tree');
    return paged(call, [...entriesOf(tree, call.query.recursive === 'true')], ([path, entry]) => ({
      id: oidOf(entry),
      type: typeOf(entry),
      path,
      mode: modeOf(entry),
    }));
  },
};
