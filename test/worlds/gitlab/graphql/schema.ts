// The part of GitLab's GraphQL schema that is modelled. `@cost` is a field's own complexity where that is not 1, and
// `@scaled` marks a connection whose complexity grows with its page size.
import { buildSchema } from 'graphql';

const PAGING = 'first: Int, after: String';
const connections = (types: string[], more = '') =>
  types.map((type) => `type ${type}Connection { nodes: [${type}] pageInfo: PageInfo! ${more} }`).join('\n');

export const schema = buildSchema(`
  directive @cost(points: Int!) on FIELD_DEFINITION
  directive @scaled on FIELD_DEFINITION
  scalar Time

  type Query {
    currentUser: UserCore
    project(fullPath: ID!): Project
  }
  type PageInfo { hasNextPage: Boolean! endCursor: String }
  type UserCore { id: ID! username: String! bot: Boolean! publicEmail: String }
  type Project {
    id: ID!
    fullPath: ID!
    mergeRequest(iid: String!): MergeRequest
    mergeRequests(state: MergeRequestState, sourceBranches: [String!], ${PAGING}): MergeRequestConnection @scaled
    pipeline(iid: ID): Pipeline
    repository: Repository
  }
  type Repository {
    blobs(paths: [String!]!, ref: String, ${PAGING}): RepositoryBlobConnection @scaled
    tree(path: String, ref: String): Tree @cost(points: 2)
  }
  type Tree { blobs(${PAGING}): BlobConnection! @cost(points: 2) }
  type Blob { path: String! }
  type RepositoryBlob { path: String! oid: String! mode: String rawSize: String }

  enum MergeRequestState { opened closed locked merged }
  type MergeRequest {
    iid: String!
    title: String!
    webUrl: String
    state: MergeRequestState!
    draft: Boolean!
    createdAt: Time!
    author: UserCore
    sourceBranch: String!
    targetBranch: String!
    sourceProjectId: Int
    targetProjectId: Int!
    diffHeadSha: String @cost(points: 2)
    diffStats: [DiffStats!] @cost(points: 2)
    commitCount: Int
    userNotesCount: Int
    resolvableDiscussionsCount: Int
    resolvedDiscussionsCount: Int
    headPipeline: Pipeline
    commits(${PAGING}): CommitConnection @cost(points: 2)
    committers(${PAGING}): UserCoreConnection @cost(points: 5)
    approvedBy(${PAGING}): UserCoreConnection
    reviewers(${PAGING}): MergeRequestReviewerConnection @cost(points: 5)
    labels(${PAGING}): LabelConnection @cost(points: 5)
    notes(${PAGING}): NoteConnection! @scaled
  }
  type DiffStats { path: String! additions: Int! deletions: Int! }
  type Label { id: ID! title: String! updatedAt: Time! }
  enum MergeRequestReviewState { UNREVIEWED REVIEWED REQUESTED_CHANGES APPROVED UNAPPROVED REVIEW_STARTED }
  type UserMergeRequestInteraction { reviewState: MergeRequestReviewState }
  type MergeRequestReviewer {
    id: ID!
    username: String!
    bot: Boolean!
    mergeRequestInteraction: UserMergeRequestInteraction
  }
  type Note {
    id: ID!
    system: Boolean!
    body: String!
    author: UserCore
    createdAt: Time!
    lastEditedAt: Time
    lastEditedBy: UserCore
    discussion: Discussion
    position: DiffPosition
    resolvable: Boolean!
    resolved: Boolean!
    resolvedBy: UserCore
  }
  type Discussion { id: ID! }
  type DiffPosition { filePath: String! }

  type Commit {
    sha: String!
    message: String
    author: UserCore
    authorEmail: String
    committerEmail: String
    signature: CommitSignature @cost(points: 2)
  }
  interface CommitSignature { verificationStatus: String }
  type GpgSignature implements CommitSignature { verificationStatus: String user: UserCore }
  type SshSignature implements CommitSignature { verificationStatus: String user: UserCore }
  type X509Signature implements CommitSignature { verificationStatus: String user: UserCore }

  enum CiJobKind { BUILD BRIDGE }
  type Pipeline {
    id: ID!
    iid: String!
    sha: String
    status: String!
    project: Project
    jobs(${PAGING}, retried: Boolean): CiJobConnection @scaled
  }
  type CiJob {
    id: ID
    name: String
    kind: CiJobKind!
    status: String
    allowFailure: Boolean!
    retried: Boolean
    createdAt: Time!
    startedAt: Time
    finishedAt: Time
    webPath: String
    downstreamPipeline: Pipeline
  }

  ${connections(['UserCore', 'Commit', 'MergeRequestReviewer', 'Note', 'RepositoryBlob', 'Blob'])}
  ${connections(['Label', 'CiJob', 'MergeRequest'], 'count: Int!')}
`);
