package e2e

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/adapters/flow/flowtest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	flowKey        = "PRIVATE-delegation-key-0123456789abcdef"
	flowChatSecret = "chat-secret-0123456789"
	flowGrant      = "expense.start, expense.approve, expense.reject, leave.start, leave.approve"
)

// Expenses go to stock Flowable, and leave to a flow service that verifies tokens.
const flowCatalog = `
egress: {allow: [127.0.0.1]}
clients:
  - {id: portal, tenant: mercy, secret: ` + kioskSecret + `, scopes: [commands], tools: [` + flowGrant + `]}
  - {id: chat, tenant: mercy, secret: ` + flowChatSecret + `, scopes: [turns], tools: [expense.start]}
  - {id: operator, tenant: mercy, secret: ` + operatorSecret + `, scopes: [operate, traces]}
  - {id: analyst, tenant: mercy, secret: ` + analystSecret + `, scopes: [traces, traces.content]}
  - {id: admin, tenant: mercy, secret: ` + adminSecret + `, scopes: [admin]}
  - {id: portal, tenant: grace, secret: ` + foreignSecret + `, scopes: [commands]}
flowEngines:
  - name: stock
    tenant: mercy
    url: ${STOCK}
    serviceAccount: {user: ` + flowtest.Account + `, password: "${STOCK_PASSWORD}"}
    statusEvery: 100ms
  - name: service
    tenant: mercy
    url: ${SERVICE}
    user: '"u-" + user'
    delegation: {key: "${FLOW_KEY}", audience: flows, claims: '{"grade": attributes.grade, "exp": 4102444800}'}
objects:
  - code: expense
    tenant: mercy
    name: expense claim
    organisations: [finance, sales]
    record:
      http: {url: "${DOWNSTREAM}/records/{args.recordId}"}
      id: record.id
      organisation: record.org
      label: record.title
      variables: '{"amount": record.amount, "lines": record.lines, "rate": 0.5}'
    flow: {engine: stock, processKey: expenses, tenantId: hq}
  - code: leave
    tenant: mercy
    record: {http: {url: "${DOWNSTREAM}/records/{args.recordId}"}, organisation: record.org}
    flow: {engine: service, processKey: leaves, approve: '{"outcome": "yes"}', reject: '{"outcome": "no"}'}
`

// flowSite is a site with two fake flow engines, and a stand-in that has every record in finance but for a few.
type flowSite struct {
	*site
	t              *testing.T
	stock, service *flowtest.Engine
	amount         atomic.Int64
}

func planFlowSite(t *testing.T, catalog string) *flowSite {
	t.Helper()
	s := &flowSite{site: planSite(t, catalog), t: t, stock: flowtest.New(t), service: flowtest.New(t)}
	s.stock.Deploy("expenses", "hq", "Manager", "Accounts")
	s.service.Deploy("leaves", "", "Manager")
	s.service.Delegate(flowKey, "flows")
	s.amount.Store(9007199254740993)
	s.downstream.On("/records", s.serveRecord)
	s.config.Env = append(s.config.Env, "STOCK="+s.stock.URL, "STOCK_PASSWORD="+flowtest.Password, "SERVICE="+s.service.URL, "FLOW_KEY="+flowKey)
	return s
}

func newFlowSite(t *testing.T, catalog string) *flowSite {
	t.Helper()
	s := planFlowSite(t, catalog)
	s.Node = s.config.Start(t)
	return s
}

func (s *flowSite) serveRecord(w http.ResponseWriter, r *http.Request) {
	id, organisation := path.Base(r.URL.Path), "finance"
	switch id {
	case "missing":
		w.WriteHeader(http.StatusNotFound)
	case "broken":
		w.WriteHeader(http.StatusInternalServerError)
	case "of-sales":
		organisation = "sales"
	case "e-1":
		id = "E-1"
	}
	fmt.Fprintf(w, `{"id": %q, "org": %q, "title": "Taxi", "amount": %d, "lines": ["a <b>"], "iban": "PRIVATE-iban"}`, id, organisation, s.amount.Load())
}

func (s *flowSite) member(name, organisation string) contracts.Client {
	return s.User(kioskSecret, contracts.TokenRequest{User: name, Organisation: organisation, Attributes: json.RawMessage(`{"grade":7}`)})
}

func (s *flowSite) employee(name string) contracts.Client { return s.member(name, "finance") }

// host accepts whatever it is asked, once meanwhile has run.
func (s *flowSite) host(name string, meanwhile ...func()) *mcpHost {
	return mcpConnect(s.t, s.employee(name), func(ctx context.Context, question string) *mcp.ElicitResult {
		for _, do := range meanwhile {
			do()
		}
		return mcpAccept(ctx, question)
	})
}

// claimed begins an expense's process, and gives the user its first task.
func (s *flowSite) claimed(record, user string) (taskID string) {
	taskID = s.stock.Begin("expenses", "hq", "expense:"+record)
	s.stock.Assign(taskID, user)
	return taskID
}

func (s *flowSite) process(record string) flowtest.Process {
	s.t.Helper()
	found := s.stock.Processes("expense:" + record)
	if len(found) == 0 {
		s.t.Fatalf("the record %s has had no process", record)
	}
	return found[len(found)-1]
}

// expectLedger requires the stock engine to have received these writes, and no other.
func (s *flowSite) expectLedger(want ...flowtest.Op) {
	s.t.Helper()
	var got []flowtest.Op
	for _, write := range s.stock.Ledger() {
		got = append(got, write.Op)
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the engine received %v, want %v", got, want)
	}
}

func flowInvocation(capability, record, arguments string) contracts.Invocation {
	return contracts.Invocation{CapabilityCode: capability, RecordID: record, Arguments: json.RawMessage(arguments), IdempotencyKey: rand.Text()}
}

func flowInvoke(h *mcpHost, capability, record, arguments string) mcpResult {
	h.t.Helper()
	return h.invokeWith(flowInvocation(capability, record, arguments))
}

func flowRecord(id string) string { return `{"recordId":"` + id + `"}` }

func flowExpectUnasked(h *mcpHost) {
	h.t.Helper()
	if asked := h.questions(); len(asked) > 0 {
		h.t.Errorf("the user was asked %q", asked)
	}
}

func (s *flowSite) wholeTrace(traceID string) string {
	return asText(s.t, harness.Must(s.As(analystSecret).Trace(s.t.Context(), traceID, ""))(s.t))
}
