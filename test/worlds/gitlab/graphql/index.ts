import { executeSync, getNamedType, parse, validate, valueFromASTUntyped } from 'graphql';
import type { Site, Token } from '../state.ts';
import { schema } from './schema.ts';
import { queryView } from './views.ts';

const MAX_LENGTH = 10_000;
const MAX_COMPLEXITY = 250;

/** A query that GitLab would refuse is the caller's mistake, so it is thrown, and fails the test. */
export function answerQuery(site: Site, token: Token, { query, variables = {} }) {
  const document = parse(query);
  const [invalid] = validate(schema, document);
  if (invalid) throw invalid;
  const points = complexityOf(document, variables);
  if (query.length > MAX_LENGTH || points > MAX_COMPLEXITY)
    throw new Error(`A query of ${query.length} characters and complexity ${points} is past GitLab's limits.`);
  const result = executeSync({ schema, document, rootValue: queryView(site, token.user), variableValues: variables });
  if (result.errors) throw result.errors[0];
  return result;
}

function complexityOf({ definitions }, variables): number {
  const argumentOf = (node, name: string) => {
    const argument = node?.arguments.find((each) => each.name.value === name);
    return argument && valueFromASTUntyped(argument.value, variables);
  };
  function pointsOf(selection, type): number {
    if (selection.kind === 'FragmentSpread') {
      const fragment = definitions.find(({ name }) => name?.value === selection.name.value);
      return sumOf(fragment, schema.getType(fragment.typeCondition.name.value));
    }
    if (selection.kind === 'InlineFragment')
      return sumOf(selection, schema.getType(selection.typeCondition.name.value));
    const field = type.getFields()[selection.name.value];
    const directive = (name: string) => field.astNode.directives.find((each) => each.name.value === name);
    const points = Number(argumentOf(directive('cost'), 'points') ?? 1) + sumOf(selection, getNamedType(field.type));
    const pageSize = Math.min(Number(argumentOf(selection, 'first') ?? 100), 100);
    return directive('scaled') ? Math.floor(points * (1 + pageSize / 100)) : points;
  }
  const sumOf = (node, type) =>
    (node.selectionSet?.selections ?? []).reduce((sum, selection) => sum + pointsOf(selection, type), 0);
  return sumOf(
    definitions.find(({ kind }) => kind === 'OperationDefinition'),
    schema.getQueryType(),
  );
}
