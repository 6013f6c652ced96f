package command

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// Events decodes a command's stream.
var Events = event.NewCodec(
	&Preparation{}, &Confirmation{}, &Rejection{}, &Expiry{}, &Claim{},
	&Outcome{Type: TypeSucceeded}, &Outcome{Type: TypeFailed}, &Outcome{Type: TypeDoubted},
	&Outcome{Type: TypeDisputed}, &Outcome{Type: TypeAnsweredLate}, &Checked{}, &Release{}, &CommentErasure{},
	&Link{Type: TypeUndoPrepared}, &Link{Type: TypeUndone}, &Link{Type: TypeUndoDisputed},
)

// Preparation fixes everything that a confirmation is bound to. It is due when it expires.
type Preparation struct {
	event.Header
	Tool           string       `json:"tool"`
	Risk           catalog.Risk `json:"risk"`
	CatalogVersion int          `json:"catalogVersion"`
	ToolDigest     string       `json:"toolDigest"`
	CallDigest     string       `json:"callDigest"`
	// Request is a keyed digest of what was asked, which tells a repeat from a reused key.
	Request string `json:"requestDigest"`
	Digest  string `json:"digest"`
	// Exclusions are the keys that equivalent commands share.
	Exclusions     []uuid.UUID `json:"exclusions"`
	AfterSuccessMs int64       `json:"afterSuccessMs,omitzero"`
	// Undoes is the command that this one reverses, if any.
	Undoes uuid.UUID `json:"undoes,omitzero"`
	Visit  uuid.UUID `json:"visitId,omitzero"`
	// RequestID names the call that made the command, where its channel names calls.
	RequestID uuid.UUID `json:"requestId,omitzero"`
	// Board is the task board that prepared the command, and follows it.
	Board   uuid.UUID      `json:"boardId,omitzero"`
	By      identity.Actor `json:"by"`
	Flow    *Flow          `json:"flow,omitzero"`
	Content Proposal       `json:"-"`
}

// Proposal is the content of a Preparation.
type Proposal struct {
	identity.Person
	Attributes   jsontext.Value `json:"attributes,omitzero"`
	Conversation string         `json:"conversationId,omitzero"`
	Arguments    jsontext.Value `json:"arguments"`
	Summary      string         `json:"summary"`
	Plan         *toolcall.Plan `json:"plan,omitzero"`
}

// Confirmation is the user's consent: a separate act for L2, and the choice itself for L1.
type Confirmation struct {
	event.Header
	// Key is a keyed digest of the idempotency key.
	Key     string         `json:"keyDigest,omitzero"`
	Digest  string         `json:"digest"`
	Channel string         `json:"channel"`
	StartBy time.Time      `json:"startBy"`
	By      identity.Actor `json:"by"`
	Content Consent        `json:"-"`
}

// Consent is the content of a Confirmation.
type Consent struct {
	User    string `json:"user"`
	Summary string `json:"summary"`
	// Words are what the user said, if they consented in words.
	Words string `json:"words,omitzero"`
}

// Rejection is the user's refusal.
type Rejection struct {
	event.Header
	Channel string         `json:"channel"`
	By      identity.Actor `json:"by"`
	Content Objection      `json:"-"`
}

// Objection is the content of a Rejection.
type Objection struct {
	User   string `json:"user"`
	Reason string `json:"reason,omitzero"`
}

// Expiry ends a command that nobody confirmed in time.
type Expiry struct {
	event.Header
}

// Claim is the only permission to send. It is due when its lease ends.
type Claim struct {
	event.Header
	ID             uuid.UUID `json:"claimId"`
	SendBy         time.Time `json:"sendBy"`
	CatalogVersion int       `json:"catalogVersion"`
	Action         *Action   `json:"action,omitzero"`
}

// Outcome records what became of the write, or that nobody knows.
type Outcome struct {
	event.Header
	Type     string            `json:"-"`
	Source   Source            `json:"source"`
	Code     Code              `json:"code,omitzero"`
	Exchange toolcall.Exchange `json:"call,omitzero"`
	By       identity.Actor    `json:"by,omitzero"`
	// LandsBy is set with a doubt: the end of the lease under which the write may have been sent.
	LandsBy time.Time `json:"leaseEnd,omitzero"`
	Content Finding   `json:"-"`
}

// Finding is the content of an Outcome.
type Finding struct {
	Result jsontext.Value `json:"result,omitzero"`
	Reason string         `json:"reason,omitzero"`
	toolcall.Transcript
	Operator string `json:"operator,omitzero"`
	Evidence string `json:"evidence,omitzero"`
}

// Source is who found an outcome.
type Source string

// The sources.
const (
	ByWorker   Source = "worker"
	ByCheck    Source = "check"
	ByStatus   Source = "status"
	ByOperator Source = "operator"
	ByEngine   Source = "engine"
)

// Code says why a command failed or is in doubt.
type Code string

// The codes of a failure.
const (
	CodeRevoked         Code = "FORBIDDEN"
	CodePolicyChanged   Code = "POLICY_CHANGED"
	CodeTooLate         Code = "NOT_STARTED"
	CodeUnreachable     Code = "TOOL_UNREACHABLE"
	CodeNotBuilt        Code = "REQUEST_NOT_BUILT"
	CodeRefused         Code = "TOOL_REFUSED"
	CodeCheckRefused    Code = "CHECK_REFUSED"
	CodeCheckUnanswered Code = "CHECK_UNANSWERED"
	CodeNotApplied      Code = "NOT_APPLIED"
)

// The codes of a doubt.
const (
	CodeNoClearAnswer Code = "NO_CLEAR_ANSWER"
	CodeLeaseEnded    Code = "LEASE_ENDED"
	CodeRestored      Code = "RESTORED"
	CodeContradicted  Code = "CONTRADICTED"
)

// Name implements event.Event.
func (*Preparation) Name() event.Name { return event.Name{Type: TypePrepared, Schema: 1} }

// Name implements event.Event.
func (*Confirmation) Name() event.Name { return event.Name{Type: TypeConfirmed, Schema: 1} }

// Name implements event.Event.
func (*Rejection) Name() event.Name { return event.Name{Type: TypeRejected, Schema: 1} }

// Name implements event.Event.
func (*Expiry) Name() event.Name { return event.Name{Type: TypeExpired, Schema: 1} }

// Name implements event.Event.
func (*Claim) Name() event.Name { return event.Name{Type: TypeClaimed, Schema: 1} }

// Name implements event.Event.
func (e *Outcome) Name() event.Name { return event.Name{Type: e.Type, Schema: 1} }

// Sealed implements event.Sealer.
func (e *Preparation) Sealed() any { return &e.Content }

// Sealed implements event.Sealer.
func (e *Confirmation) Sealed() any { return &e.Content }

// Sealed implements event.Sealer.
func (e *Rejection) Sealed() any { return &e.Content }

// Sealed implements event.Sealer.
func (e *Outcome) Sealed() any { return &e.Content }
