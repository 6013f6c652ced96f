package catalog

import "encoding/json"

// File is the document as written, with every ${NAME} unexpanded. Its json tags are the only list of keys:
// a key without omitempty is required. The other tags describe it to editors.
type File struct {
	Clients     []ClientEntry     `json:"clients,omitempty" doc:"The backends that may call the engine."`
	Tools       []ToolEntry       `json:"tools,omitempty" doc:"The reads and writes that clients can be granted."`
	Credentials []CredentialEntry `json:"credentials,omitempty" doc:"How the engine proves itself to the systems behind tools."`
	FlowEngines []FlowEngineEntry `json:"flowEngines,omitempty" doc:"The workflow engines that business objects are bound to."`
	Objects     []ObjectEntry     `json:"objects,omitempty" doc:"The business objects. Each yields the tools CODE.start, CODE.approve and CODE.reject."`
	Providers   []ProviderEntry   `json:"providers,omitempty" doc:"The services that run models."`
	Workspaces  []WorkspaceEntry  `json:"workspaces,omitempty" doc:"The parts of a tenant, each with its providers and limits. A tenant that has none gets one called default."`
	Tenants     []TenantEntry     `json:"tenants,omitempty" doc:"Settings for all of a tenant."`
	Agents      []AgentEntry      `json:"agents,omitempty" doc:"What users can talk to."`
	Origins     []string          `json:"origins,omitempty" doc:"The web origins whose pages may call the API."`
	Egress      *EgressEntry      `json:"egress,omitempty" doc:"The private addresses that tools may reach."`
}

// ClientEntry is a client as written.
type ClientEntry struct {
	ID            string     `json:"id" pattern:"^[A-Za-z0-9_-]{1,64}$|\\$\\{" doc:"Names the client within its tenant."`
	Tenant        string     `json:"tenant" pattern:"^[A-Za-z0-9_-]{1,64}$|\\$\\{" doc:"The tenant that the client belongs to."`
	Secret        string     `json:"secret,omitempty" doc:"${NAME}, sha256:HEX, or the secret itself, which is published only as its digest."`
	SigningSecret string     `json:"signingSecret,omitempty" doc:"${NAME}, holding the key with which the client signs its requests."`
	OIDC          *OIDCEntry `json:"oidc,omitempty" doc:"An OpenID Connect issuer whose tokens stand for this client's users."`
	Scopes        []string   `json:"scopes,omitempty" enum:"turns,commands,traces,traces.content,operate,documents,admin" doc:"What the client may do. None implies another."`
	Tools         []string   `json:"tools,omitempty" doc:"The tools of its tenant that the client is granted."`
}

// ToolEntry is a tool as written.
type ToolEntry struct {
	Name          string          `json:"name" pattern:"^[A-Za-z0-9_.-]{1,64}$|\\$\\{" doc:"Names the tool within its tenant."`
	Tenant        string          `json:"tenant" pattern:"^[A-Za-z0-9_-]{1,64}$|\\$\\{" doc:"The tenant that the tool belongs to."`
	Risk          string          `json:"risk" enum:"L0,L1,L2" doc:"L0 reads. L1 is a reversible write that runs at once. L2 is a write that needs a separate confirmation."`
	Description   string          `json:"description,omitempty" doc:"What the tool does. It opens the default summary."`
	Input         json.RawMessage `json:"input,omitempty" doc:"JSON Schema (2020-12) of the arguments. Objects refuse unknown properties unless it says otherwise. Default: no arguments."`
	Summary       string          `json:"summary,omitempty" doc:"Writes only. CEL over args, user, subject and attributes that gives what the user confirms. Default: description, subject and every argument."`
	ConfirmWithin string          `json:"confirmWithin,omitempty" doc:"Writes only. How long a prepared command can be confirmed. Default: 5m."`
	StartWithin   string          `json:"startWithin,omitempty" doc:"Writes only. How long a confirmed command may wait for a worker. Default: 1m."`
	Concurrency   *int            `json:"concurrency,omitempty" minimum:"1" maximum:"65536" doc:"Calls in flight on each node. Default: 2048."`
	Exclusive     *ExclusiveEntry `json:"exclusive,omitempty" doc:"Writes only. Which commands exclude each other, and for how long."`
	Check         *CallEntry      `json:"check,omitempty" doc:"Writes only. A live read that must succeed just before the write is sent."`
	Undo          *UndoEntry      `json:"undo,omitempty" doc:"Writes only. How a success is reversed."`
	Call          CallEntry       `json:"call" doc:"How the tool is called."`
	Status        *StatusEntry    `json:"status,omitempty" doc:"Writes only. How to find out whether a write in doubt landed."`
}

// EgressEntry is the egress section as written.
type EgressEntry struct {
	Allow []string `json:"allow,omitempty" doc:"IP addresses, CIDR networks and host names that may be reached although they are not public."`
}
