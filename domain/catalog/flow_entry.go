package catalog

// FlowEngineEntry is a workflow engine as written.
type FlowEngineEntry struct {
	Name           string               `json:"name" pattern:"^[A-Za-z0-9_-]{1,64}$|\\$\\{" doc:"Names the engine within its tenant."`
	Tenant         string               `json:"tenant" pattern:"^[A-Za-z0-9_-]{1,64}$|\\$\\{" doc:"The tenant whose objects may use it."`
	URL            string               `json:"url" doc:"The root of Flowable's process REST API, such as https://host/flowable-rest/service."`
	ServiceAccount *ServiceAccountEntry `json:"serviceAccount,omitempty" doc:"One account acts for every user. Give this or delegation."`
	Delegation     *DelegationEntry     `json:"delegation,omitempty" doc:"Each request carries the user's identity in a token that lives 60 s. Give this or serviceAccount."`
	Credential     string               `json:"credential,omitempty" doc:"One of the tenant's credentials. With delegation, it may hold only tls."`
	User           string               `json:"user,omitempty" doc:"CEL over user, subject and attributes that gives the user's id in the engine. Default: user."`
	Timeout        string               `json:"timeout,omitempty" doc:"How long one check or action may take, at most 5m. Default: 10s."`
	StatusEvery    string               `json:"statusEvery,omitempty" doc:"The time between looks at history for an action in doubt. Default: 5s."`
	AbsentAfter    string               `json:"absentAfter,omitempty" doc:"How long after its lease an action can still reach history. Without it, finding nothing settles nothing."`
}

// ServiceAccountEntry is an engine's service account as written.
type ServiceAccountEntry struct {
	User     string `json:"user" doc:"The account's name, which traces keep."`
	Password string `json:"password,omitempty" doc:"${NAME}, holding its password for HTTP Basic. Leave it out if the credential signs the account in."`
}

// DelegationEntry is an engine's delegation as written.
type DelegationEntry struct {
	Key      string `json:"key" doc:"${NAME}, holding at least 32 bytes with which tokens are signed as HS256."`
	Audience string `json:"audience" doc:"The token's aud."`
	Issuer   string `json:"issuer,omitempty" doc:"The token's iss, which traces keep as the service account. Default: countersign."`
	Claims   string `json:"claims,omitempty" doc:"CEL over user, subject and attributes that gives a map of further claims."`
}

// ObjectEntry is a business object as written.
type ObjectEntry struct {
	Code          string          `json:"code" pattern:"^[A-Za-z0-9_-]{1,56}$|\\$\\{" doc:"Names the object within its tenant. It begins its business keys and its tools' names."`
	Tenant        string          `json:"tenant" pattern:"^[A-Za-z0-9_-]{1,64}$|\\$\\{" doc:"The tenant that the object belongs to."`
	Name          string          `json:"name,omitempty" doc:"What people call one record, such as expense claim. Default: the code."`
	Disabled      bool            `json:"disabled,omitempty" doc:"Nobody can use its tools. Grants may go on naming them."`
	Organisations []string        `json:"organisations,omitempty" doc:"The only organisations whose users may use it. Default: all."`
	Record        RecordEntry     `json:"record" doc:"The live read that gives the record args.recordId."`
	Flow          ObjectFlowEntry `json:"flow" doc:"The process that its records go through."`
}

// RecordEntry is an object's record source as written. The call's result is the variable record.
type RecordEntry struct {
	CallEntry
	Organisation string `json:"organisation" doc:"CEL over record that gives its organisation, which must be the user's."`
	ID           string `json:"id,omitempty" doc:"CEL over record that gives its id, which must be recordId. Give it if the system finds one record by several spellings."`
	Label        string `json:"label,omitempty" doc:"CEL over record that gives a few words for the summary."`
	Variables    string `json:"variables,omitempty" doc:"CEL over record that gives a map of the variables with which a process starts. Default: none."`
}

// ObjectFlowEntry is an object's flow binding as written.
type ObjectFlowEntry struct {
	Engine     string `json:"engine" doc:"The name of one of the tenant's flowEngines."`
	ProcessKey string `json:"processKey" doc:"The key of the process definition."`
	Version    *int   `json:"version,omitempty" minimum:"1" doc:"The only version to start or act on. Default: start the latest, and act on any."`
	TenantID   string `json:"tenantId,omitempty" doc:"Flowable's own tenant. Default: none."`
	Approve    string `json:"approve,omitempty" doc:"CEL that gives the variables with which an approval completes a task. Default: {\"approved\": true}."`
	Reject     string `json:"reject,omitempty" doc:"CEL that gives the variables with which a rejection completes a task. Default: {\"approved\": false}."`
}

// FlowEntry makes a tool one of an object's capabilities, in place of the tool that publishing would yield.
type FlowEntry struct {
	Object    string `json:"object" doc:"The code of one of the tenant's objects."`
	Operation string `json:"operation" enum:"START,APPROVE,REJECT" doc:"What the tool does to a record's workflow."`
}
