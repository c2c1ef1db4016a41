// Runs a query against GitHub's published schema. A view is a plain object with a value or a function
// `(args, caller)` for each field that the stand-in models.
import { readFileSync } from 'node:fs';
import {
  buildClientSchema,
  type DocumentNode,
  executeSync,
  GraphQLError,
  type GraphQLSchema,
  parse,
  validate,
} from 'graphql';
import { failField, Refusal, reportGap, unmodelled } from '../errors.ts';
import { withinLimits } from '../rate-limits.ts';
import { Reply } from '../rest/call.ts';
import type { Site, Token } from '../state.ts';
import { measure } from './limits.ts';
import { mutations } from './mutations.ts';
import { queries } from './queries.ts';

const SCHEMA_FILE = new URL('../../../../node_modules/@octokit/graphql-schema/schema.json', import.meta.url);
const TIMED_OUT = "We couldn't respond to your request in time.";

let schema: GraphQLSchema;
const documents = new Map<string, DocumentNode>();

function loadSchema(): GraphQLSchema {
  const published = JSON.parse(readFileSync(SCHEMA_FILE, 'utf8'));
  return buildClientSchema(published.data ?? published, { assumeValid: true });
}

function documentOf(query: string): DocumentNode {
  if (!documents.has(query)) {
    const document = parse(query);
    const [problem] = validate(schema, document);
    if (problem) throw problem;
    if (documents.size > 500) documents.clear();
    documents.set(query, document);
  }
  return documents.get(query);
}

const resolverOf =
  (site: Site) =>
  (view, args, caller, { parentType, fieldName }) => {
    const name = `${parentType.name}.${fieldName}`;
    if (!(fieldName in view)) unmodelled(name);
    if (site.failingFields.has(name)) failField(site.failingFields.get(name));
    const field = view[fieldName];
    return typeof field === 'function' ? field(args, caller) : field;
  };

/** The field is null, and so is each parent that may not hold a null. The rest of the answer stands. */
function describe(site: Site, error: GraphQLError) {
  const { originalError: cause, message, path, locations } = error;
  if (cause instanceof Refusal) {
    const extensions = cause.type === 'FORBIDDEN' ? { saml_failure: false } : undefined;
    return { type: cause.type, path, extensions, locations, message };
  }
  reportGap(site, cause ?? error);
  return { path, locations, message };
}

export function answerQuery(site: Site, token: Token, { query, variables, operationName }) {
  schema ??= loadSchema();
  try {
    const request = { schema, document: documentOf(query), variableValues: variables, operationName };
    const { cost, isWrite, problem } = measure(request, site.missingFields);
    if (problem) return { errors: [problem] };
    return withinLimits(site, token, { resource: 'graphql', points: cost.cost, isWrite }, () => {
      if (cost.nodeCount > site.timeoutNodes) return new Reply(502, { message: TIMED_OUT });
      const rootValue = { ...queries(site, cost), ...mutations(site) };
      const { data, errors } = executeSync({
        ...request,
        rootValue,
        contextValue: token,
        fieldResolver: resolverOf(site),
      });
      return new Reply(200, { data, errors: errors?.map((error) => describe(site, error)) });
    });
  } catch (error) {
    if (!(error instanceof GraphQLError)) throw error;
    reportGap(site, new Error(`GitHub's schema refuses the query: ${error.message}`));
    return { errors: [{ message: error.message, locations: error.locations }] };
  }
}
