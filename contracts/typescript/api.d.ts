// Code generated from openapi.json by go generate. DO NOT EDIT.

export interface AgentFunnel {
  agent: string;
  chosen: number;
  /** That write succeeded. */
  completed: number;
  opened: number;
  /** The final write was prepared for the user to confirm. */
  proposed: number;
  searched: number;
}

export interface AgentOutline {
  instructions?: string;
  model?: string;
  name: string;
  provider?: string;
  skills?: Array<string>;
  tasks?: Array<TaskOutline>;
  tools?: Array<string>;
}

export interface Backlog {
  /** The tenant's commands that are open or UNKNOWN, as far as the views have followed the log. */
  commands: Array<StateCount>;
  /** For the whole installation. */
  followers: Array<FollowerLag>;
  /** The age of the oldest event that the views lack. */
  secondsBehind: number;
}

export interface Budget {
  cost: string;
  costLimit?: string;
  currency: string;
  /** A day such as 2030-01-31, or a month such as 2030-01. */
  period: string;
  tenant: string;
  tokenLimit?: number;
  tokens: number;
}

export interface CallRequest {
  /** An object that fits the tool's input schema. Empty by default. */
  arguments?: unknown;
  conversationId?: string;
}

export interface CallResult {
  result: unknown;
  /** The candidates, if the tool is the search of a task in the conversation. */
  snapshot?: Snapshot;
  traceId: string;
}

export interface Candidate {
  candidateId: string;
  data: unknown;
  label: string;
}

export interface Capabilities {
  /** False for a terminal that shows only text. True by default. */
  presentation?: boolean;
}

export interface CatalogCheck {
  against: number;
  /** A unified diff from that version. Comments and layout make no difference. */
  changes?: string;
  fault?: CatalogFault;
  warnings?: Array<string>;
}

export interface CatalogCheckRequest {
  /** The version to compare it with. By default the one in force. */
  against?: number;
  source: string;
}

export interface CatalogFault {
  line?: number;
  message: string;
}

export interface CatalogOutline {
  agents: Array<AgentOutline>;
  tools: Array<ToolOutline>;
  version: number;
}

export interface CatalogRequest {
  /** The digest of the version that was edited. If another catalog is in force by now, nothing is published. */
  basedOn?: string;
  /** The catalog file's text. */
  source: string;
}

export interface CatalogText {
  at: string;
  /** A unified diff from the version before. */
  changes?: string;
  client?: string;
  /** A version that changed only the skills has the digest of the one before. */
  digest: string;
  /** As YAML, with variables unexpanded and each client's secret as a variable or a digest. */
  source: string;
  /** With client, who published it. Neither is given for a node's own file. */
  tenant?: string;
  version: number;
}

export interface CatalogVersion {
  digest: string;
  version: number;
  warnings?: Array<string>;
}

export interface Checkpoint {
  at: string;
  /** All of it, with its signature. Keep this outside the database. */
  checkpoint: string;
  hash: string;
  installation: string;
  position: number;
  /** The Ed25519 key that checks the signature, in hex. */
  publicKey: string;
}

export interface ChoiceResult {
  candidates?: Array<Candidate>;
  /** The hold, and the command that now waits to be confirmed. */
  commands: Array<Command>;
  /** The criteria that were loosened. */
  relaxed?: Array<string>;
  resultRef?: string;
  resultVersion?: number;
  task?: Task;
  /** Complete on its own, and fit to be spoken. */
  text: string;
  traceId: string;
}

export interface Command {
  /** Exactly what is sent, with keys sorted. */
  arguments?: unknown;
  commandId: string;
  /** A flow action's comment, to show with the summary. Only preparing and getting give it, and only while the command is open. */
  comment?: string;
  conversationId?: string;
  createdAt: string;
  /** Pass it back to confirm. */
  digest?: string;
  /** Erasure or retention has taken its content. */
  erased?: boolean;
  error?: CommandError;
  /** When the chance to confirm ends. */
  expiresAt: string;
  /** The state in words that can be shown or spoken. */
  message: string;
  /** The tool's answer, once the command has succeeded. */
  result?: unknown;
  risk: "L1" | "L2";
  state: "PREPARED" | "CONFIRMED" | "EXECUTING" | "SUCCEEDED" | "FAILED" | "UNKNOWN" | "REJECTED" | "EXPIRED";
  /** What to show the user before they confirm. */
  summary?: string;
  tool: string;
  traceId: string;
  /** The command that was prepared to reverse this one. */
  undoCommandId?: string;
  /** The command that this one reverses. */
  undoes?: string;
  /** That command has succeeded. */
  undone?: boolean;
}

export interface CommandError {
  code: string;
  message: string;
}

export interface CommandList {
  items: Array<Command>;
  /** Pass it as cursor for the next page. The last page has none. */
  nextCursor?: string;
}

export interface CommandUsage {
  day?: string;
  /** Those that a worker took up to send, whatever came of it. */
  executed: number;
  month?: string;
  prepared: number;
  tenant?: string;
  tool?: string;
  workspace?: string;
}

export interface ConfirmRequest {
  /** If given, it must be the command's. */
  conversationId?: string;
  /** The digest of the command that the user was shown. */
  digest: string;
}

export interface Conversation {
  agent: string;
  /** The tasks' latest 50 commands, open and settled, oldest first. */
  commands?: Array<Command>;
  conversationId: string;
  createdAt: string;
  latestTurn?: Turn;
  /** One for each input, and one for each answer that has any text. */
  messageCount: number;
  /** The active task's candidates, unless they have expired. */
  snapshot?: Snapshot;
  tasks?: Array<Task>;
}

export interface ConversationList {
  items: Array<Conversation>;
  nextCursor?: string;
}

export interface ConversationRequest {
  agent: string;
}

export interface Document {
  bytes: number;
  name: string;
  updatedAt: string;
  /** It rises with each change. */
  version: number;
}

export interface DocumentList {
  items: Array<Document>;
  nextCursor?: string;
}

export interface DocumentRequest {
  /** Markdown or plain text, up to 256 KiB. */
  text: string;
}

export interface Erasure {
  erasedAt: string;
  subjectRef: string;
  traceId: string;
}

export interface ErasureRequest {
  subject?: string;
  /** In place of subject: the reference from an earlier erasure, to apply it again after a restore. */
  subjectRef?: string;
}

export interface Evidence {
  /** With ask, what the status call has just said. */
  answer?: StatusAnswer;
  /** The command is UNKNOWN, and its tool has a status call that can be made. */
  canAsk: boolean;
  command: Command;
  /** With UNKNOWN, the end of the time in which the engine may have been sending the write. */
  leaseEnd?: string;
  /** The command's own events, oldest first. */
  steps: Array<Step>;
  /** The engine repeats that call, and settles the command on a clear answer. */
  watched: boolean;
}

export interface EvidenceRequest {
  /** Make the tool's status call now, if the command is UNKNOWN and the tool has one. */
  ask?: boolean;
  /** Include content. It needs the scope traces.content, and is recorded in the command's trace. */
  content?: boolean;
}

export interface Finding {
  /** The checkpoint that shows it. */
  checkpoint?: string;
  detail: string;
  /** The first position that it can be at. */
  from: number;
  kind: "ALTERED" | "REMOVED" | "REWRITTEN" | "CUT_OFF" | "NOT_SIGNED" | "CONTENT_MISSING";
  /** The last. */
  to: number;
}

export interface FollowerLag {
  events: number;
  name: string;
}

export interface Funnel {
  agents: Array<AgentFunnel>;
  from: string;
  to: string;
}

export interface Index {
  builtAt: string;
  documents: number;
  passages: number;
}

export interface Interaction {
  candidateId: string;
  resultRef: string;
  resultVersion: number;
}

export interface KeyRing {
  /** The key that wraps whatever is new. */
  current: number;
  /** Oldest first. */
  keys: Array<RingKey>;
  /** How many keys in the database are under none of these. */
  unreadable?: number;
}

export interface LegalHold {
  holdId: string;
  placedAt: string;
  reason: string;
  subject?: string;
  /** In place of subject: everybody in the tenant. */
  wholeTenant?: boolean;
}

export interface LegalHoldList {
  items: Array<LegalHold>;
}

export interface LegalHoldRequest {
  reason: string;
  subject?: string;
  /** In place of subject: everybody in the tenant. */
  wholeTenant?: boolean;
}

export interface MessageDelta {
  text: string;
}

export interface ModelStep {
  answer?: string;
  durationMs?: number;
  model: string;
  prompt?: unknown;
  provider?: string;
  usage?: Usage;
}

export interface ModelUsage {
  attempts: number;
  /** An exact decimal. */
  cost: string;
  currency: string;
  day?: string;
  /** The part of the cost that is for estimated tokens. */
  estimatedCost: string;
  /** Those of the tokens that no provider counted. */
  estimatedTokens: number;
  failed: number;
  inputTokens: number;
  model?: string;
  month?: string;
  outputTokens: number;
  provider?: string;
  tenant?: string;
  workspace?: string;
}

export interface PrepareRequest {
  /** An object that fits the tool's input schema. Empty by default. */
  arguments?: unknown;
  conversationId?: string;
  tool: string;
}

export interface Presentation {
  resultRef: string;
  resultVersion: number;
  view: unknown;
}

export interface Problem {
  code: "BUDGET_EXCEEDED" | "CATALOG_CHANGED" | "CHAIN_BROKEN" | "CHECK_REFUSED" | "COMMAND_EXPIRED" | "COMMAND_NOT_PENDING" | "CONTENT_CHECK_FAILED" | "CONTENT_ERASED" | "CONTENT_REJECTED" | "DIGEST_MISMATCH" | "EQUIVALENT_COMMAND_OPEN" | "ERASURE_BLOCKED" | "FORBIDDEN" | "IDEMPOTENCY_KEY_REQUIRED" | "IDEMPOTENCY_KEY_REUSED" | "INTERNAL" | "INVALID_ARGUMENT" | "KEY_RING_NOT_SHARED" | "LEGAL_HOLD" | "MALFORMED_REQUEST" | "METHOD_NOT_ALLOWED" | "NOT_FOUND" | "POLICY_CHANGED" | "RATE_LIMITED" | "RESULT_EXPIRED" | "RESULT_VERSION_CONFLICT" | "SENSITIVE_DATA" | "TOOL_FAILED" | "TOO_LARGE" | "TURN_IN_PROGRESS" | "UNAUTHENTICATED" | "UNAVAILABLE" | "USER_REQUIRED";
  /** With EQUIVALENT_COMMAND_OPEN, the open command if it is the caller's own. With ERASURE_BLOCKED, the one in the way. */
  commandId?: string;
  detail: string;
  /** The field at fault, with INVALID_ARGUMENT. */
  field?: string;
  /** The state of the command that is not pending, or of the one in commandId. */
  state?: "PREPARED" | "CONFIRMED" | "EXECUTING" | "SUCCEEDED" | "FAILED" | "UNKNOWN" | "REJECTED" | "EXPIRED";
  status: number;
  title: string;
  traceId: string;
  /** With TURN_IN_PROGRESS, the turn that is running. */
  turnId?: string;
  /** With CHAIN_BROKEN, all that was found. */
  verification?: Verification;
}

export interface ProviderHealth {
  /** While it is open, the model is not asked. */
  circuit: "closed" | "half-open" | "open";
  /** Failed attempts in a row, since the circuit last changed. */
  failures: number;
  lastCalledAt?: string;
  /** Why the last attempt failed, if it did. */
  lastCode?: string;
  model?: string;
  provider: string;
  region?: string;
}

export interface ProviderList {
  items: Array<ProviderHealth>;
}

export interface Publication {
  at: string;
  client?: string;
  /** A version that changed only the skills has the digest of the one before. */
  digest: string;
  /** With client, who published it. Neither is given for a node's own file. */
  tenant?: string;
  version: number;
}

export interface PublicationList {
  items: Array<Publication>;
  nextCursor?: string;
}

export interface Rebuild {
  /** How many rows have been compared. */
  compared: number;
  /** How many rows have been removed. */
  extra: number;
  /** The end of the log. */
  head: number;
  /** How many rows have been added. */
  missing: number;
  /** How far the log has been replayed. */
  position: number;
  startedAt?: string;
  state: "NONE" | "REPLAYING" | "REPAIRING" | "CLEANING" | "DONE" | "FAILED";
  /** How many rows have been put right. */
  wrong: number;
}

export interface RejectRequest {
  reason?: string;
}

export interface ResolveRequest {
  /** How the operator knows. */
  evidence: string;
  /** SUCCEEDED or FAILED. */
  state: "PREPARED" | "CONFIRMED" | "EXECUTING" | "SUCCEEDED" | "FAILED" | "UNKNOWN" | "REJECTED" | "EXPIRED";
}

export interface Revocation {
  client?: string;
  revocationId: string;
  /** Without it, all access is revoked. */
  tool?: string;
  user?: string;
}

export interface RevocationList {
  items: Array<Revocation>;
}

export interface RevocationRequest {
  client?: string;
  /** Without it, all access is revoked. */
  tool?: string;
  user?: string;
}

export interface RingKey {
  keyId: number;
  /** The hosts whose running nodes lack it. */
  missingOn?: Array<string>;
  /** How many keys in the database need it. */
  wraps: number;
}

export interface Secret {
  name: string;
  setAt?: string;
  state: "SET" | "MISSING" | "UNREADABLE";
  tenant: string;
}

export interface SecretList {
  items: Array<Secret>;
}

export interface SecretRequest {
  /** The caller's own by default. */
  tenant?: string;
  value: string;
}

export interface SecurityEvent {
  at: string;
  /** Ids and codes, as in a step. */
  details: unknown;
  traceId: string;
  type: string;
}

export interface SecurityEventList {
  items: Array<SecurityEvent>;
  nextCursor?: string;
}

export interface Seen {
  /** Words confirm only the command with this digest. */
  digest?: string;
  /** A choice in words counts only if this is the current list. */
  resultVersion?: number;
}

export interface SemanticResult {
  candidates?: Array<Candidate>;
  /** The criteria that were loosened. */
  relaxed?: Array<string>;
  resultRef?: string;
  resultVersion?: number;
  task?: Task;
  /** Complete on its own, and fit to be spoken. */
  text: string;
}

export interface SkillsRequest {
  /** The text of each skill, by its path: TENANT/NAME.md. */
  files: Record<string, string>;
}

export interface SkillsVersion {
  /** The version that has these skills, as traces give it. */
  catalogVersion: number;
  /** Left out if there are no skills. */
  digest?: string;
  /** How many there are. */
  skills: number;
}

export interface Snapshot {
  candidates: Array<Candidate>;
  conversationId: string;
  criteria: unknown;
  expiresAt: string;
  /** How many matches were left out. */
  more?: number;
  /** The criteria that were loosened to find these. */
  relaxed?: Array<string>;
  resultRef: string;
  /** Counts the conversation's searches. */
  resultVersion: number;
  task: string;
}

export interface StateCount {
  count: number;
  state: "PREPARED" | "CONFIRMED" | "EXECUTING" | "SUCCEEDED" | "FAILED" | "UNKNOWN" | "REJECTED" | "EXPIRED";
}

export interface StatusAnswer {
  at: string;
  /** Its delivery, HTTP status and duration, as in a step's details. */
  call: unknown;
  /** What was sent and answered, as in a step's content. */
  content?: unknown;
  /** What the catalog's rules make of it. */
  verdict: string;
}

export interface Step {
  at: string;
  commandId?: string;
  /** Only with the scope traces.content. */
  content?: unknown;
  /** Ids, codes and keyed digests. Its fields depend on the type. */
  details: unknown;
  /** The step had content, which has been destroyed. */
  erased?: boolean;
  kind: "input" | "model" | "tool" | "result" | "presentation" | "task" | "command" | "confirmation" | "execution" | "security";
  position: number;
  /** With the types that begin with turn. */
  turnId?: string;
  type: string;
}

export interface StepReport {
  steps: Array<ModelStep>;
}

export interface Task {
  choice?: Candidate;
  /** The L2 command that completes the task. */
  commandId?: string;
  /** What the user asked for, never the loosened form. */
  criteria: unknown;
  holdCommandId?: string;
  name: string;
  /** The user has turned to another task. */
  paused?: boolean;
  resultRef: string;
  resultVersion: number;
  state: "CHOOSING" | "HOLDING" | "CONFIRMING" | "COMPLETED";
}

export interface TaskOutline {
  hold?: string;
  name: string;
  prepare: string;
  /** The tool that renders that view. */
  renderer?: string;
  search: string;
  /** The expression of its presentation. */
  view?: string;
}

export interface Token {
  expiresAt: string;
  token: string;
}

export interface TokenRequest {
  /** An object of up to 4 KiB, such as a name and a record number. It is sealed, and reaches only the catalog's expressions. */
  attributes?: unknown;
  deviceId?: string;
  organisation?: string;
  /** At most the client's. By default turns and commands, where the client has them. */
  scopes?: Array<string>;
  /** Whom it is about. The user by default. */
  subject?: string;
  /** 900 if it is 0 or left out. */
  ttlSeconds?: number;
  /** Who acts. */
  user: string;
  workspace?: string;
}

export interface Tool {
  description: string;
  /** The JSON Schema of its arguments. */
  input: unknown;
  name: string;
  risk: "L0" | "L1" | "L2";
}

export interface ToolList {
  items: Array<Tool>;
}

export interface ToolOutline {
  binding: string;
  description?: string;
  hasCheck?: boolean;
  hasStatus?: boolean;
  input?: unknown;
  name: string;
  risk: "L0" | "L1" | "L2";
  /** The tool that reverses it. */
  undo?: string;
}

export interface Trace {
  /** Pass it as cursor for the rest of a very long trace. */
  nextCursor?: string;
  /** The other traces of the same conversation and its tasks, oldest first. */
  relatedTraceIds?: Array<string>;
  steps: Array<Step>;
  traceId: string;
}

export interface TraceList {
  items: Array<TraceSummary>;
  nextCursor?: string;
}

export interface TraceSummary {
  agent?: string;
  at: string;
  deviceId?: string;
  /** That of its main command, or else of its turn. */
  state?: string;
  /** That of its main command, or else of its last read. */
  tool?: string;
  traceId: string;
  /** The type of the first step that matched. */
  type: string;
}

export interface Turn {
  /** Those that its frames named, in their present state. */
  commands: Array<Command>;
  conversationId: string;
  /** Erasure or retention has taken its content. */
  erased?: boolean;
  error?: CommandError;
  /** A path that streams this turn with no other credential, for 15 minutes. */
  eventsUrl: string;
  input: TurnRequest;
  lastEventId: number;
  semanticResult?: SemanticResult;
  state: "RUNNING" | "COMPLETED" | "FAILED" | "CANCELLED";
  /** The semantic result's text, or until there is one the deltas so far. */
  text: string;
  traceId: string;
  turnId: string;
}

export interface TurnEnded {
  /** Why it failed or was cancelled. */
  code?: string;
  /** With a failure, words that can be spoken. */
  message?: string;
  usage: Usage;
}

export interface TurnList {
  items: Array<Turn>;
  nextCursor?: string;
}

export interface TurnRequest {
  capabilities?: Capabilities;
  interaction?: Interaction;
  seen?: Seen;
  text?: string;
}

export interface TurnStarted {
  traceId: string;
  turnId: string;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
}

export interface UsageReport {
  /** Today and this month, whatever days were asked for. */
  budgets: Array<Budget>;
  by: Array<string>;
  commands: Array<CommandUsage>;
  from: string;
  models: Array<ModelUsage>;
  to: string;
}

export interface Verification {
  /** The furthest of the checkpoints that the log agrees with, short of any finding. No checkpoint covers the events after it. */
  anchor?: Checkpoint;
  findings?: Array<Finding>;
  hash: string;
  /** The end of the log. */
  position: number;
}

export interface VerificationRequest {
  checkpoints?: Array<string>;
  /** Only compare the checkpoints with the stored hashes. It is for all but the last request of a long list, and proves nothing alone. */
  skipChain?: boolean;
}

export interface Routes {
  /** Count unsettled commands, and the events that the log's followers lack. Needs the scope operate. */
  "GET /v2/backlog": { body: undefined; answer: Backlog };
  /** Put a catalog in force on every node. Needs the scope admin. */
  "PUT /v2/catalog": { body: CatalogRequest; answer: CatalogVersion };
  /** Check a catalog and compare it with a version, without publishing it. Needs the scope admin. */
  "POST /v2/catalog/check": { body: CatalogCheckRequest; answer: CatalogCheck };
  /** Show the tenant's agents and tools as they are written. Needs the scope operate or admin. */
  "GET /v2/catalog/outline": { body: undefined; answer: CatalogOutline };
  /** List the catalog's versions. Needs the scope admin. */
  "GET /v2/catalog/versions": { body: undefined; answer: PublicationList };
  /** Get a version of the whole catalog as YAML, with what it changed. Needs the scope admin. */
  "GET /v2/catalog/versions/{version}": { body: undefined; answer: CatalogText };
  /** List the caller's commands, or with the scope operate the tenant's. */
  "GET /v2/commands": { body: undefined; answer: CommandList };
  /** Prepare a write. An L2 command waits to be confirmed, and an L1 command runs at once. */
  "POST /v2/commands": { body: PrepareRequest; answer: Command };
  /** Get a command in its present state. */
  "GET /v2/commands/{id}": { body: undefined; answer: Command };
  /** Confirm a prepared command, and wait for its outcome. */
  "POST /v2/commands/{id}/confirm": { body: ConfirmRequest; answer: Command };
  /** Gather what is known of a command. Needs the scope operate, and traces.content for content. */
  "POST /v2/commands/{id}/evidence": { body: EvidenceRequest; answer: Evidence };
  /** Reject a prepared command. */
  "POST /v2/commands/{id}/reject": { body: RejectRequest; answer: Command };
  /** Settle an UNKNOWN command. Needs the scope operate. */
  "POST /v2/commands/{id}/resolve": { body: ResolveRequest; answer: Command };
  /** Prepare the command that reverses one that succeeded. It runs at once if it is L1. */
  "POST /v2/commands/{id}/undo": { body: undefined; answer: Command };
  /** List the caller's conversations. */
  "GET /v2/conversations": { body: undefined; answer: ConversationList };
  /** Open a conversation with an agent. */
  "POST /v2/conversations": { body: ConversationRequest; answer: Conversation };
  /** Get all that a terminal needs after a restart. */
  "GET /v2/conversations/{id}": { body: undefined; answer: Conversation };
  /** Act on a user's choice, for a backend that runs its own model loop. Repeating it changes nothing. */
  "POST /v2/conversations/{id}/choices": { body: Interaction; answer: ChoiceResult };
  /** List a conversation's turns. */
  "GET /v2/conversations/{id}/turns": { body: undefined; answer: TurnList };
  /** Send a user's input, and stream the frames that answer it. The same key joins the same turn. */
  "POST /v2/conversations/{id}/turns": { body: TurnRequest; answer: undefined };
  /** List the tenant's documents. Needs the scope documents. */
  "GET /v2/documents": { body: undefined; answer: DocumentList };
  /** Withdraw a document. Needs the scope documents. */
  "DELETE /v2/documents/{name}": { body: undefined; answer: undefined };
  /** Add a document, or replace the one of that name. Needs the scope documents. */
  "PUT /v2/documents/{name}": { body: DocumentRequest; answer: Document };
  /** Close what a subject has open, and destroy their content. Needs the scope operate. */
  "POST /v2/erasures": { body: ErasureRequest; answer: Erasure };
  /** Say how far each agent's conversations came. Needs the scope operate, traces or admin. */
  "GET /v2/funnel": { body: undefined; answer: Funnel };
  /** Make the tenant's search index anew from the log, and wait for it. Needs the scope documents. */
  "POST /v2/index/rebuild": { body: undefined; answer: Index };
  /** Say which keys of the key ring are in use. Needs the scope admin. */
  "GET /v2/keyring": { body: undefined; answer: KeyRing };
  /** Wrap everything under the key ring's newest key, once every running node has it. Needs the scope admin. */
  "POST /v2/keyring/rotation": { body: undefined; answer: KeyRing };
  /** List the legal holds in force. Needs the scope operate. */
  "GET /v2/legal-holds": { body: undefined; answer: LegalHoldList };
  /** Keep a subject's content, or the whole tenant's, from erasure and retention. Needs the scope operate. */
  "POST /v2/legal-holds": { body: LegalHoldRequest; answer: LegalHold };
  /** Lift a legal hold. Needs the scope operate. */
  "DELETE /v2/legal-holds/{id}": { body: undefined; answer: undefined };
  /** Sign the present end of the log, to keep outside the database. Needs the scope admin. */
  "GET /v2/log/checkpoint": { body: undefined; answer: Checkpoint };
  /** Recompute the log's hash chain, and compare it with checkpoints. Any finding is CHAIN_BROKEN. Needs the scope admin. */
  "POST /v2/log/verification": { body: VerificationRequest; answer: Verification };
  /** Give the progress of the latest rebuild. Needs the scope admin. */
  "GET /v2/projections/rebuild": { body: undefined; answer: Rebuild };
  /** Rebuild the projections from the log while serving, unless a rebuild is running. Needs the scope admin. */
  "POST /v2/projections/rebuild": { body: undefined; answer: Rebuild };
  /** Say how each of the tenant's models has answered this node. Needs the scope operate. */
  "GET /v2/providers": { body: undefined; answer: ProviderList };
  /** Get a snapshot of candidates by its resultRef. */
  "GET /v2/results/{id}": { body: undefined; answer: Snapshot };
  /** List the revocations in force. Needs the scope operate. */
  "GET /v2/revocations": { body: undefined; answer: RevocationList };
  /** Withdraw a user's or a client's access. Needs the scope operate. */
  "POST /v2/revocations": { body: RevocationRequest; answer: Revocation };
  /** Lift a revocation. Needs the scope operate. */
  "DELETE /v2/revocations/{id}": { body: undefined; answer: undefined };
  /** List the stored keys, without their values. Needs the scope admin. */
  "GET /v2/secrets": { body: undefined; answer: SecretList };
  /** Destroy a stored key. Needs the scope admin. */
  "DELETE /v2/secrets/{name}": { body: undefined; answer: undefined };
  /** Store a provider's key, and destroy any that it replaces. Needs the scope admin. */
  "PUT /v2/secrets/{name}": { body: SecretRequest; answer: Secret };
  /** List the tenant's security events. Needs the scope operate. */
  "GET /v2/security-events": { body: undefined; answer: SecurityEventList };
  /** Replace every tenant's skills, on every node. Needs the scope admin. */
  "PUT /v2/skills": { body: SkillsRequest; answer: SkillsVersion };
  /** Make a user's token. Needs a client's secret or signature. */
  "POST /v2/tokens": { body: TokenRequest; answer: Token };
  /** End the token's visit, and reject the commands that it left unconfirmed. */
  "DELETE /v2/tokens/current": { body: undefined; answer: undefined };
  /** List the tools that the caller may use. */
  "GET /v2/tools": { body: undefined; answer: ToolList };
  /** Call an L0 tool. In a conversation, a task's search also makes a snapshot. */
  "POST /v2/tools/{name}/calls": { body: CallRequest; answer: CallResult };
  /** List the tenant's traces. Needs the scope traces. */
  "GET /v2/traces": { body: undefined; answer: TraceList };
  /** Read a trace. Needs the scope traces; traces.content adds content. */
  "GET /v2/traces/{traceId}": { body: undefined; answer: Trace };
  /** Add a backend's own model calls to a trace. */
  "POST /v2/traces/{traceId}/steps": { body: StepReport; answer: undefined };
  /** Get a turn as it now stands. */
  "GET /v2/turns/{id}": { body: undefined; answer: Turn };
  /** Stop a turn and its provider. A write that it has started is not aborted. */
  "POST /v2/turns/{id}/cancel": { body: undefined; answer: Turn };
  /** Stream a turn's frames from a cursor on. */
  "GET /v2/turns/{id}/events": { body: undefined; answer: undefined };
  /** Report tokens, cost, commands and budgets. Needs the scope operate or traces, or admin for every tenant. */
  "GET /v2/usage": { body: undefined; answer: UsageReport };
}

export interface Frames {
  command_prepared: Command;
  command_updated: Command;
  message_delta: MessageDelta;
  presentation: Presentation;
  semantic_result: SemanticResult;
  turn_cancelled: TurnEnded;
  turn_completed: TurnEnded;
  turn_failed: TurnEnded;
  turn_started: TurnStarted;
}
