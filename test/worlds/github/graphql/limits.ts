// What GitHub checks before it runs a query: page sizes, the most nodes that it could return, and its points.
// A connection that is selected twice under one name counts twice here, which can only overstate the points.
import {
  getArgumentValues,
  getDirectiveValues,
  getNamedType,
  getOperationAST,
  getVariableValues,
  GraphQLError,
  GraphQLIncludeDirective,
  GraphQLSkipDirective,
  Kind,
  OperationTypeNode,
} from 'graphql';

const MAX_PAGE = 100;
const MAX_NODES = 500_000;

export type Cost = { nodeCount: number; cost: number };

function pageProblem(name: string, { first, last }, listsRecords: boolean) {
  const size = first ?? last;
  const problem = (type: string, message: string) => ({ type, message });
  if (typeof size !== 'number') {
    const message = `You must provide a \`first\` or \`last\` value to properly paginate the \`${name}\` connection.`;
    return listsRecords ? problem('MISSING_PAGINATION_BOUNDARIES', message) : undefined;
  }
  if (typeof first === 'number' && typeof last === 'number')
    return problem(
      'INVALID_PAGINATION',
      `Passing both \`first\` and \`last\` to paginate the \`${name}\` connection is not supported.`,
    );
  if (size < 0)
    return problem('INVALID_PAGINATION', `The page size on the \`${name}\` connection cannot be less than zero.`);
  const message = `Requesting ${size} records on the \`${name}\` connection exceeds the limit of ${MAX_PAGE} records.`;
  return size > MAX_PAGE ? problem('EXCESSIVE_PAGINATION', message) : undefined;
}

export function measure({ schema, document, variableValues, operationName }, missingFields: Set<string>) {
  const operation = getOperationAST(document, operationName);
  if (!operation) throw new GraphQLError('An operation name is required');
  const { coerced: variables, errors } = getVariableValues(schema, operation.variableDefinitions, variableValues ?? {});
  if (errors) throw errors[0];
  const problems = [];
  let [nodeCount, requests] = [0, 0];

  const fragmentOf = ({ name }) =>
    document.definitions.find((each) => each.kind === Kind.FRAGMENT_DEFINITION && each.name.value === name.value);
  const isLeftOut = (node) =>
    getDirectiveValues(GraphQLSkipDirective, node, variables)?.if === true ||
    getDirectiveValues(GraphQLIncludeDirective, node, variables)?.if === false;

  function fieldsOf(type, { selectionSet }, skipped = false) {
    return (selectionSet?.selections ?? []).flatMap((node) => {
      if (node.kind === Kind.FIELD) return { type, node, skipped: skipped || isLeftOut(node) };
      const fragment = node.kind === Kind.FRAGMENT_SPREAD ? fragmentOf(node) : node;
      const inner = fragment.typeCondition ? schema.getType(fragment.typeCondition.name.value) : type;
      return fieldsOf(inner, fragment, skipped || isLeftOut(node));
    });
  }

  function visit({ type, node, skipped }, parents: number) {
    const name = node.name.value;
    if (name.startsWith('__')) return;
    if (missingFields.has(`${type.name}.${name}`)) {
      const extensions = { code: 'undefinedField', typeName: type.name, fieldName: name };
      problems.push({ extensions, message: `Field '${name}' doesn't exist on type '${type.name}'` });
    }
    const field = type.getFields()[name];
    const children = fieldsOf(getNamedType(field.type), node, skipped);
    let count = parents;
    if (!skipped && getNamedType(field.type).name.endsWith('Connection')) {
      const args: any = getArgumentValues(field, node, variables);
      problems.push(
        pageProblem(
          name,
          args,
          children.some((child) => ['nodes', 'edges'].includes(child.node.name.value)),
        ),
      );
      count *= args.first ?? args.last ?? 0;
      requests += parents;
      nodeCount += count;
    }
    for (const child of children) visit(child, count);
  }

  for (const field of fieldsOf(schema.getRootType(operation.operation), operation)) visit(field, 1);
  if (nodeCount > MAX_NODES) {
    const message = `This query requests up to ${nodeCount.toLocaleString('en')} possible nodes which exceeds the maximum limit of 500,000.`;
    problems.push({ type: 'MAX_NODE_LIMIT_EXCEEDED', message });
  }
  const cost: Cost = { nodeCount, cost: Math.max(1, Math.round(requests / 100)) };
  return { cost, isWrite: operation.operation === OperationTypeNode.MUTATION, problem: problems.find(Boolean) };
}
