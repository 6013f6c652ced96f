package catalog_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
)

const objectCatalog = `
credentials: [{name: static, tenant: acme, headers: {Authorization: "Bearer ${KEY}"}}]
flowEngines:
  - {name: main, tenant: acme, url: "https://flow.example/service", serviceAccount: {user: svc, password: "${KEY}"}}
  - {name: main, tenant: beta, url: "https://flow.example/service/", delegation: {key: "${KEY}", audience: flows}}
objects:
  - code: expense
    tenant: acme
    record: {http: {url: "https://erp.example/{args.recordId}"}, organisation: record.org}
    flow: {engine: main, processKey: expenses}
  - {code: leave, tenant: beta, record: {http: {url: "https://hr.example"}, organisation: '""'}, flow: {engine: main, processKey: leaves}}
tools:
  - {name: ok, tenant: acme, risk: L2, call: {flow: {object: expense, operation: APPROVE}}}
`

func objectEnv(name string) (string, bool) {
	if name == "SHORT" {
		return "short", true
	}
	return strings.Repeat("k", 32), true
}

func TestFLOW14_APublishedObjectYieldsTheSameToolsOnEveryNode(t *testing.T) {
	written, err := catalog.Parse([]byte(objectCatalog), objectEnv)
	if err != nil {
		t.Fatal(err)
	}
	published, err := catalog.Parse(written.Published, objectEnv)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for i, tool := range published.Tools() {
		if names = append(names, tool.Name+"="+tool.Source.Key); tool.Digest != written.Tools()[i].Digest {
			t.Errorf("publishing changed the digest of %s", tool.Name)
		}
	}
	const want = "ok=flow:expense:APPROVE expense.start=flow:expense:START expense.reject=flow:expense:REJECT " +
		"leave.start=flow:leave:START leave.approve=flow:leave:APPROVE leave.reject=flow:leave:REJECT"
	if got := strings.Join(names, " "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestFaultsInObjectsAndEnginesAreNamed(t *testing.T) {
	const lastTool, read = "operation: APPROVE}}}", `{http: {url: "https://x.example"}}`
	for _, c := range [][3]string{
		{`, serviceAccount: {user: svc, password: "${KEY}"}`, "", "flowEngines[0]: must say who acts"},
		{`password: "${KEY}"`, "password: written-out", "password: must be ${NAME}"},
		{`, password: "${KEY}"`, "", "password: is required"},
		{"serviceAccount:", "credential: static, serviceAccount:", "cannot go with a credential that sets Authorization"},
		{`serviceAccount: {user: svc, password: "${KEY}"}`, `credential: static, delegation: {key: "${KEY}", audience: a}`, "may hold only tls"},
		{`key: "${KEY}"`, `key: "${SHORT}"`, "is under 32 bytes"},
		{`service"`, `service?x=1"`, "must be the root"},
		{"/{args.recordId}", "/all\", method: GET, timeout: \"1s", "must say which record"},
		{"record.org}", "args.comment}", `args has no property "comment"`},
		{"main, processKey: expenses", "other, processKey: expenses", "has no flow engine"},
		{"processKey: expenses", "processKey: expenses, version: 0", "must be at least 1"},
		{"processKey: expenses", `processKey: expenses, reject: '{"approved": true}'`, "the same variables as approve"},
		{"code: expense\n", "code: expense\n    organisations: []\n", "organisations: is empty"},
		{"code: leave", "code: expense", "would share its business keys"},
		{"code: leave, tenant: beta", "code: expense, tenant: acme", "already the code"},
		{"risk: L2", "risk: L1", "must be L2"},
		{"risk: L2", "risk: L2, summary: args.comment", "summary: is fixed"},
		{"object: expense", "object: leave", "has no object"},
		{"APPROVE", "approve", "is not an operation"},
		{"name: ok", "name: expense.start", "already the name"},
		{lastTool, lastTool + "\n  - {name: again, tenant: acme, risk: L2, call: {flow: {object: expense, " + lastTool, "is already the tool ok"},
		{lastTool, lastTool + "\n  - {name: w, tenant: acme, risk: L1, call: " + read + ", undo: {tool: ok}}", "is a flow action"},
		{lastTool, lastTool + "\n  - {name: w, tenant: acme, risk: L1, call: " + read + ", check: {flow: {object: expense, " + lastTool, "only for the call"},
	} {
		if _, err := catalog.Parse([]byte(strings.Replace(objectCatalog, c[0], c[1], 1)), objectEnv); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %q", c[1], err, c[2])
		}
	}
}

// A turn would have its user confirm the summary without the comment.
func TestATaskCannotPrepareAFlowAction(t *testing.T) {
	source := editAgent("prepare: {tool: reserve", "prepare: {tool: stay.approve") + `
flowEngines: [{name: main, tenant: inn, url: "https://flow.example", serviceAccount: {user: svc, password: "${HIS_KEY}"}}]
objects: [{code: stay, tenant: inn, record: {http: {url: "https://erp.example"}, organisation: '""'}, flow: {engine: main, processKey: stays}}]`
	if _, err := catalog.Parse([]byte(source), objectEnv); err == nil || !strings.Contains(err.Error(), "which a task cannot prepare") {
		t.Errorf("got %v", err)
	}
}
