package catalog_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
)

// Every secret here holds PRIVATE, which no error, warning or published form may.
const sample = `clients:
  - id: kiosk
    tenant: mercy
    secret: ${KIOSK_SECRET}
    scopes: [turns, commands]
    tools: [find_slots, book]
tools:
  - name: find_slots
    tenant: mercy
    risk: L0
    call:
      http: {url: "https://his.example/slots?key=${HIS_KEY}"}
  - name: book
    tenant: mercy
    risk: L2
    description: Book an appointment
    input:
      type: object
      required: [slotId]
      properties:
        slotId: {type: string}
    summary: '"Book " + args.slotId + " for " + subject'
    confirmWithin: 10m
    startWithin: 30s
    concurrency: 8
    call:
      http: {url: "http://10.0.0.5/bookings", timeout: 3s}
    status:
      http: {url: "http://10.0.0.5/bookings/{commandId}"}
      every: 1s
      absentAfter: 2m
egress:
  allow: [10.0.0.0/24]
`

var variables = map[string]string{
	"KIOSK_SECRET": "PRIVATE-kiosk-secret",
	"HIS_KEY":      "PRIVATE-key",
	"WITH_NEWLINE": "PRIVATE-kiosk-secret\n",
	"NESTED":       "${HIS_KEY}",
	"EMPTY":        "",
}

func env(name string) (string, bool) {
	value, ok := variables[name]
	return value, ok
}

// edit replaces the first occurrence in the sample. It panics if there is none, since the case would test nothing.
func edit(old, replacement string) string {
	if !strings.Contains(sample, old) {
		panic("the sample has no " + old)
	}
	return strings.Replace(sample, old, replacement, 1)
}

func parse(t *testing.T, source string) *catalog.Catalog {
	t.Helper()
	compiled, err := catalog.Parse([]byte(source), env)
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return compiled
}

func tool(t *testing.T, c *catalog.Catalog, name string) *catalog.Tool {
	t.Helper()
	found, ok := c.Tool("mercy", name)
	if !ok {
		t.Fatalf("no tool %s", name)
	}
	return found
}

// A refusal is a source with the start of its error, and words that the rest must hold.
type refusal struct{ source, start, holds string }

func checkRefusals(t *testing.T, cases map[string]refusal) {
	t.Helper()
	for name, c := range cases {
		_, err := catalog.Parse([]byte(c.source), env)
		fault, ok := errors.AsType[*catalog.Error](err)
		if !ok || !strings.HasPrefix(err.Error(), c.start) || !strings.Contains(fault.Reason, c.holds) {
			t.Errorf("%s: got %v\nwant %s ... %s", name, err, c.start, c.holds)
		} else if strings.Contains(err.Error(), "PRIVATE") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: the error holds a secret or a line end: %v", name, err)
		}
	}
}
