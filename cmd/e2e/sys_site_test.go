package e2e

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	sysAppSecret = "app-secret-0123456789"
	sysExclusive = "    exclusive: {key: [subject, args.slotId], afterSuccess: 24h}\n"
)

const sysCatalog = `
egress: {allow: [127.0.0.1]}
clients:
  - {id: kiosk, tenant: mercy, secret: ` + kioskSecret + `, scopes: [commands], tools: [book, cancel, hold, pay, refund]}
  - {id: app, tenant: mercy, secret: ` + sysAppSecret + `, scopes: [commands], tools: [book, cancel]}
  - {id: operator, tenant: mercy, secret: ` + operatorSecret + `, scopes: [operate, traces]}
  - {id: analyst, tenant: mercy, secret: ` + analystSecret + `, scopes: [traces, traces.content]}
  - {id: admin, tenant: mercy, secret: ` + adminSecret + `, scopes: [admin]}
  - {id: kiosk, tenant: grace, secret: ` + foreignSecret + `, scopes: [commands]}
tools:
  - name: book
    tenant: mercy
    risk: L2
    description: Book a slot
    input: {type: object, required: [slotId], properties: {slotId: {type: string}, holdId: {type: string}}}
` + sysExclusive + `    undo: {tool: cancel}
    call: {http: {url: "${DOWNSTREAM}/book", timeout: 1m}}
  - name: cancel
    tenant: mercy
    risk: L1
    input: {type: object, required: [bookingId], properties: {bookingId: {type: integer}}}
    call: {http: {url: "${DOWNSTREAM}/cancel", timeout: 1m}}
  - name: hold
    tenant: mercy
    risk: L1
    input: {type: object, required: [slotId], properties: {slotId: {type: string}}}
    check: {http: {url: "${DOWNSTREAM}/free", timeout: 1m}}
    call: {http: {url: "${DOWNSTREAM}/hold", timeout: 1m}}
  - name: pay
    tenant: mercy
    risk: L2
    input: {type: object, required: [invoice], properties: {invoice: {type: string}}}
    check:
      http: {url: "${DOWNSTREAM}/due", timeout: 1m}
      succeeded: response.body.code == 0
      failed: response.body.code == 1
      reason: response.body.msg
    undo: {tool: refund, arguments: '{"receipt": result.receipt, "invoice": args.invoice}'}
    call: {http: {url: "${DOWNSTREAM}/pay", timeout: 1m}}
  - name: refund
    tenant: mercy
    risk: L2
    input: {type: object, properties: {receipt: {type: string}, invoice: {type: string}}}
    call: {http: {url: "${DOWNSTREAM}/refund", timeout: 1m}}
`

func sysPlan(t *testing.T, catalog string, env ...string) *site {
	t.Helper()
	s := planSite(t, catalog)
	s.config.Env = append(s.config.Env, env...)
	s.downstream.On("/book", harness.Answer(http.StatusCreated, `{"bookingId": 9007199254740993, "room": "4"}`))
	s.downstream.On("/due", harness.Answer(http.StatusOK, `{"code": 0}`))
	s.downstream.On("/pay", harness.Answer(http.StatusCreated, `{"receipt": "r-1"}`))
	return s
}

func sysSite(t *testing.T, catalog string, env ...string) *site {
	t.Helper()
	s := sysPlan(t, catalog, env...)
	s.Node = s.config.Start(t)
	return s
}

// sysPair is a site with a second node.
type sysPair struct {
	*site
	other  *harness.Node
	broker *harness.NATS
}

func sysTwoNodes(t *testing.T, catalog string, env ...string) sysPair {
	t.Helper()
	p := sysPair{site: sysPlan(t, catalog, env...), broker: harness.NewNATS(t)}
	p.config.NATS = p.broker.URL
	p.Node = p.config.Start(t)
	p.other = p.config.Peer(t).Start(t)
	return p
}

// elsewhere is the same caller at the second node.
func (p sysPair) elsewhere(caller contracts.Client) contracts.Client {
	caller.URL = p.other.URL
	return caller
}

// everywhere is the same caller at each node.
func (p sysPair) everywhere(caller contracts.Client) []contracts.Client {
	caller.URL = p.URL
	return []contracts.Client{caller, p.elsewhere(caller)}
}

func (p sysPair) expectLive(t *testing.T, caller contracts.Client) {
	t.Helper()
	for _, at := range p.everywhere(caller) {
		harness.Must(at.Tools(t.Context()))(t)
	}
}

func (p sysPair) expectDead(t *testing.T, caller contracts.Client) {
	t.Helper()
	for _, at := range p.everywhere(caller) {
		expectProblem(t, errorOf(at.Tools(t.Context())), contracts.CodeUnauthenticated)
	}
}

// sysDone prepares and confirms a command that must succeed.
func sysDone(t *testing.T, user contracts.Client, tool, arguments string) contracts.Command {
	t.Helper()
	c := confirm(t, user, prepare(t, user, tool, arguments))
	expectState(t, c, contracts.StateSucceeded)
	return c
}

// sysBooking is a request for a slot under a hold id that has never been seen.
func sysBooking(slot string) string {
	return `{"slotId":"` + slot + `","holdId":"` + rand.Text() + `"}`
}

func sysExpectBlocked(t *testing.T, user contracts.Client, slot string) contracts.Problem {
	t.Helper()
	return expectProblem(t, errorOf(tryConfirm(t, user, prepare(t, user, "book", sysBooking(slot)))), contracts.CodeEquivalentCommandOpen)
}

func sysSteps(t *testing.T, s *site, c contracts.Command) (types []string) {
	t.Helper()
	for _, step := range stepsOf(t, s.As(operatorSecret), c.TraceID) {
		if step.CommandID == c.CommandID {
			types = append(types, strings.TrimPrefix(step.Type, "command."))
		}
	}
	return types
}
