package command_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

const (
	// private is in every piece of content, and nowhere else.
	private = "PRIVATE"
	digest  = "the-digest"

	confirmWithin = 5 * time.Minute
	startWithin   = time.Minute
	timeout       = 10 * time.Second
	lease         = 5*time.Second + timeout + 2*time.Second
	absentAfter   = 2 * time.Minute
	afterSuccess  = 3 * time.Minute
)

var (
	start   = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	claimID = uuid.UUID{0xc1}
	origin  = event.Origin{ID: uuid.UUID{1}, Tenant: "mercy", Subject: uuid.UUID{2}, At: start}

	patient = &identity.Principal{
		Tenant: "mercy", SubjectRef: origin.Subject, Scopes: []catalog.Scope{catalog.ScopeCommands},
		Actor:  identity.Actor{Client: "kiosk", UserRef: uuid.UUID{3}, Device: "lobby"},
		Person: identity.Person{User: private + " user", Subject: private + " subject"},
	}
	operator = &identity.Principal{
		Tenant: "mercy", Actor: identity.Actor{Client: "kiosk", UserRef: uuid.UUID{4}},
		Person: identity.Person{User: private + " operator"},
	}
)

const (
	bookTool  = `{name: book, tenant: mercy, risk: L2, call: {http: {url: "https://his.example/book"}}`
	movedTool = `{name: book, tenant: mercy, risk: L2, call: {http: {url: "https://other.example/book"}}`
	status    = `, status: {http: {url: "https://his.example/{commandId}"}, absentAfter: 2m}}`
)

var (
	granted   = authority("[commands]", "[book]", bookTool+status)
	tuned     = authority("[commands]", "[book]", bookTool+`, concurrency: 1, status: {http: {url: "https://his.example/{commandId}"}}}`)
	checked   = authority("[commands]", "[book]", bookTool+`, check: {http: {url: "https://his.example/free"}}`+status)
	moved     = authority("[commands]", "[book]", movedTool+status)
	ungranted = authority("[commands]", "[]", bookTool+status)
	unscoped  = authority("[turns]", "[book]", bookTool+status)
	withdrawn = authority("[commands]", "[]", "")
	revoked   = revoke(granted, identity.Target{UserRef: patient.UserRef})
)

func authority(scopes, grant, tools string) identity.Authority {
	const form = "clients: [{id: kiosk, tenant: mercy, secret: a-secret-for-tests, scopes: %s, tools: %s}]\ntools: [%s]"
	compiled, err := catalog.Parse(fmt.Appendf(nil, form, scopes, grant, tools), nil)
	if err != nil {
		panic(err)
	}
	return identity.Authority{Catalog: compiled, CatalogVersion: 1}
}

func revoke(a identity.Authority, target identity.Target) identity.Authority {
	a.Grants = a.Grants.Evolve(&identity.Revoked{Target: target})
	return a
}

func book(a identity.Authority) *catalog.Tool {
	tool, _ := a.Catalog.Tool("mercy", "book")
	return tool
}

var (
	prepare = command.Prepare{ExpiresAt: start.Add(confirmWithin), Preparation: command.Preparation{
		Tool: "book", Risk: catalog.L2, ToolDigest: book(granted).Digest, CallDigest: book(granted).CallDigest,
		Digest: digest, Exclusions: []uuid.UUID{{5}}, By: patient.Actor,
		Content: command.Proposal{
			Person: patient.Person, Conversation: private + " conversation", Summary: private + " summary",
			Arguments: []byte(`{"id":9007199254740993,"note":"` + private + `\u0000"}`),
		},
	}}
	confirm = confirmUnder(granted)
	reject  = command.Reject{Reason: private + " reason", Channel: "api", By: patient}
	take    = command.Take{ClaimID: claimID, Authority: granted}

	accepted    = answer(201, `{"booking":"`+private+`"}`)
	refused     = answer(409, private+" taken")
	crashed     = answer(500, private+"\x00\xff")
	timedOut    = toolcall.Report{Delivery: toolcall.InDoubt, Cause: toolcall.TimedOut}
	unreachable = toolcall.Report{Delivery: toolcall.NotSent, Cause: toolcall.Unreachable}
	tooLate     = toolcall.Report{Delivery: toolcall.NotSent, Cause: toolcall.TooLate}
)

func withCheck(p command.Prepare) command.Prepare {
	p.Preparation.ToolDigest = book(checked).Digest
	return p
}

func withGuard(p command.Prepare) command.Prepare {
	p.Preparation.AfterSuccessMs = afterSuccess.Milliseconds()
	return p
}

func checkWith(report toolcall.Report) *command.Check {
	return &command.Check{Report: report, Outcome: toolcall.JudgeCheck(toolcall.Request{Tool: book(checked)}, report)}
}

func confirmUnder(a identity.Authority) command.Confirm {
	return command.Confirm{Key: "key", Digest: digest, Channel: "api", By: patient, Authority: a}
}

func answer(status int, body string) toolcall.Report {
	return toolcall.Report{
		Delivery: toolcall.Answered, Status: status, Body: []byte(body),
		Target: "POST /" + private, Sent: []byte(private + " request"),
	}
}

func record(report toolcall.Report) command.Record {
	return command.Record{ClaimID: claimID, Report: report, Outcome: toolcall.Judge(report)}
}

func settle(a identity.Authority, state string, asked time.Time) command.Settle {
	report := answer(200, `{"state":"`+state+`","result":"`+private+`"}`)
	return command.Settle{Tool: book(a), Asked: asked, Report: report, Outcome: toolcall.JudgeStatus(toolcall.Request{Tool: &catalog.Tool{Status: new(catalog.Status)}}, report)}
}

func resolve(succeeded bool) command.Resolve {
	return command.Resolve{Succeeded: succeeded, Evidence: private + " evidence", By: operator}
}

// A scenario reads: given these intents were accepted, when this one comes, then those events follow.
type scenario struct {
	t *testing.T
	command.Command
	now     time.Time
	events  []event.Event
	refusal error
}

func given(t *testing.T, intents ...command.Intent) *scenario {
	t.Helper()
	return (&scenario{t: t, Command: command.New(origin), now: start}).and(intents...)
}

func (s *scenario) and(intents ...command.Intent) *scenario {
	s.t.Helper()
	if s.when(intents...); s.refusal != nil {
		s.t.Fatalf("given: %v", s.refusal)
	}
	return s
}

func (s *scenario) after(d time.Duration) *scenario {
	s.now = s.now.Add(d)
	return s
}

// when with no intent is a sweep.
func (s *scenario) when(intents ...command.Intent) *scenario {
	s.events, s.refusal = command.Decide(s.Command, s.now, intents...)
	s.Command = s.Evolve(s.events...)
	return s
}

func (s *scenario) restored(timeout time.Duration) *scenario {
	s.events, s.refusal = command.Restore(s.Command, s.now, timeout), nil
	s.Command = s.Evolve(s.events...)
	return s
}

func (s *scenario) then(state command.State, types ...string) *scenario {
	s.t.Helper()
	return s.thenRefused(nil, state, types...)
}

func (s *scenario) thenRefused(want error, state command.State, types ...string) *scenario {
	s.t.Helper()
	if !errors.Is(s.refusal, want) {
		s.t.Fatalf("refusal = %v, want %v", s.refusal, want)
	}
	var got []string
	for _, e := range s.events {
		got = append(got, e.Name().Type)
	}
	if s.State != state || !slices.Equal(got, types) {
		s.t.Fatalf("got %s after %v, want %s after %v", s.State, got, state, types)
	}
	return s
}

func (s *scenario) thenNotPending(state command.State) {
	s.t.Helper()
	refusal, ok := errors.AsType[*command.NotPendingError](s.refusal)
	if !ok || refusal.State != state {
		s.t.Fatalf("refusal = %v, want not pending but %s", s.refusal, state)
	}
	s.thenRefused(refusal, state)
}

func (s *scenario) because(source command.Source, code command.Code) *scenario {
	s.t.Helper()
	if s.Outcome.Source != source || s.Outcome.Code != code {
		s.t.Fatalf("outcome is %q by %s, want %q by %s", s.Outcome.Code, s.Outcome.Source, code, source)
	}
	return s
}
