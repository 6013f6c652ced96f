package e2e

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// The secrets of the usual catalog's clients.
const (
	kioskSecret    = "kiosk-secret-0123456789"
	operatorSecret = "operator-secret-0123456789"
	analystSecret  = "analyst-secret-0123456789"
	adminSecret    = "admin-secret-0123456789"
	foreignSecret  = "foreign-secret-0123456789"
)

const usualCatalog = `
egress: {allow: [127.0.0.1]}
clients:
  - {id: kiosk, tenant: mercy, secret: ` + kioskSecret + `, scopes: [turns, commands], tools: [find, hold, book]}
  - {id: operator, tenant: mercy, secret: ` + operatorSecret + `, scopes: [operate, traces]}
  - {id: analyst, tenant: mercy, secret: ` + analystSecret + `, scopes: [traces, traces.content]}
  - {id: admin, tenant: mercy, secret: ` + adminSecret + `, scopes: [admin]}
  - {id: kiosk, tenant: grace, secret: ` + foreignSecret + `, scopes: [commands, operate, traces, traces.content], tools: [book]}
tools:
  - name: find
    tenant: mercy
    risk: L0
    input: {type: object, additionalProperties: true}
    call: {http: {url: "${DOWNSTREAM}/find"}}
  - name: hold
    tenant: mercy
    risk: L1
    description: Hold a slot
    input: {type: object, required: [slotId], properties: {slotId: {type: string}}}
    call: {http: {url: "${DOWNSTREAM}/hold"}}
  - name: book
    tenant: mercy
    risk: L2
    description: Book a slot
    input: {type: object, required: [slotId], properties: {slotId: {type: string}, count: {type: number}, note: {}}}
    confirmWithin: 5m
    call: {http: {url: "${DOWNSTREAM}/book", timeout: 30s}}
    status: {http: {url: "${DOWNSTREAM}/status/{commandId}"}, every: 200ms}
  - name: book
    tenant: grace
    risk: L2
    input: {type: object, required: [slotId], properties: {slotId: {type: string}}}
    call: {http: {url: "${DOWNSTREAM}/grace"}}
`

// site is an installation with one node, and the stand-in that its tools lead to.
type site struct {
	*harness.Node
	config     harness.Config
	downstream *harness.Downstream
}

// planSite leaves the node to be started, after any change to the configuration.
func planSite(t *testing.T, catalog string) *site {
	t.Helper()
	downstream := harness.NewDownstream(t)
	return &site{config: harness.NewConfig(t, catalog, "DOWNSTREAM="+downstream.URL), downstream: downstream}
}

func newSite(t *testing.T, catalog string) *site {
	t.Helper()
	s := planSite(t, catalog)
	s.Node = s.config.Start(t)
	return s
}

func (s *site) patient(name string) contracts.Client {
	return s.User(kioskSecret, contracts.TokenRequest{User: name})
}

func (s *site) expectWrites(t *testing.T, path string, want int) {
	t.Helper()
	if got := len(s.downstream.Ledger(path)); got != want {
		t.Fatalf("%s received %d requests, want %d", path, got, want)
	}
}

func request(tool, arguments string) contracts.PrepareRequest {
	return contracts.PrepareRequest{Tool: tool, Arguments: json.RawMessage(arguments)}
}

func prepare(t *testing.T, user contracts.Client, tool, arguments string, options ...contracts.Option) contracts.Command {
	t.Helper()
	return harness.Must(user.Prepare(t.Context(), rand.Text(), request(tool, arguments), options...))(t)
}

func tryConfirm(t *testing.T, user contracts.Client, c contracts.Command, options ...contracts.Option) (contracts.Command, error) {
	return user.Confirm(t.Context(), c.CommandID, rand.Text(), contracts.ConfirmRequest{Digest: c.Digest}, options...)
}

func confirm(t *testing.T, user contracts.Client, c contracts.Command, options ...contracts.Option) contracts.Command {
	t.Helper()
	return harness.Must(tryConfirm(t, user, c, options...))(t)
}

func expectState(t *testing.T, c contracts.Command, want contracts.State) {
	t.Helper()
	if c.State != want {
		t.Fatalf("the command is %s (%+v), want %s", c.State, c.Error, want)
	}
}

func awaitState(t *testing.T, user contracts.Client, id string, want contracts.State) (c contracts.Command) {
	t.Helper()
	harness.Eventually(t, "the command is "+string(want), func() bool {
		c, _ = user.Command(t.Context(), id)
		return c.State == want
	})
	return c
}

func expectProblem(t *testing.T, err error, want contracts.Code) contracts.Problem {
	t.Helper()
	problem, ok := errors.AsType[*contracts.Problem](err)
	if !ok || problem.Code != want || problem.Status != contracts.Statuses[want] {
		t.Fatalf("got %v, want the problem %s", err, want)
	}
	return *problem
}
