package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

var pathParameter = regexp.MustCompile(`\{[^}]*\}`)

// wideCall fills in a route. id goes in the place of its one parameter.
type wideCall struct {
	as              contracts.Client
	id, query, body string
}

func (c wideCall) target(route string) (method, path string) {
	method, path, _ = strings.Cut(route, " ")
	return method, pathParameter.ReplaceAllLiteralString(path, c.id) + c.query
}

func (w *wideSite) request(route string, call wideCall) *http.Request {
	method, path := call.target(route)
	r := harness.Must(http.NewRequestWithContext(w.b.Context(), method, w.URL+path, strings.NewReader(call.body)))(w.b)
	r.Header.Set("Authorization", "Bearer "+call.as.Credential)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Idempotency-Key", rand.Text())
	return r
}

func (w *wideSite) succeed(r *http.Request) wireAnswer {
	answer := answerTo(w.b, http.DefaultTransport, r)
	if answer.status >= http.StatusBadRequest || strings.Contains(answer.body, "event: turn_failed") {
		w.b.Fatalf("%s %s answered %d %.2000s", r.Method, r.URL.Path, answer.status, answer.body)
	}
	return answer
}

func wideRoute(name string, fill func(w *wideSite) wideCall) wideCase {
	return wideCase{name, func(w *wideSite, route string) func() {
		r := w.request(route, fill(w))
		return func() { w.succeed(r) }
	}}
}

func (w *wideSite) byPatient(id, body string) wideCall {
	return wideCall{as: w.patient, id: id, body: body}
}

func (w *wideSite) byStaff(id, body string) wideCall {
	return wideCall{as: w.staff, id: id, body: body}
}

// paged asks for a page of the site's size.
func (w *wideSite) paged(call wideCall, filters string) wideCall {
	call.query = fmt.Sprintf("?limit=%d%s", min(widePage*w.size, contracts.MaxPageSize), filters)
	return call
}

func wideRoutes() []wideCase {
	cases := append(wideCommandRoutes(), wideTurnRoutes()...)
	for _, name := range []string{
		"GET /healthz", "GET /readyz", "GET /metrics", "GET /openapi.json", "GET /v2/providers", "GET /v2/secrets", "GET /v2/keyring",
		"GET /v2/legal-holds", "GET /v2/revocations", "GET /v2/backlog", "GET /v2/funnel", "GET /v2/usage", "GET /v2/catalog/outline",
		"GET /v2/log/checkpoint", "GET /v2/projections/rebuild", "POST /v2/keyring/rotation", "POST /v2/index/rebuild",
	} {
		cases = append(cases, wideRoute(name, func(w *wideSite) wideCall { return w.byStaff("", "") }))
	}
	for name, filters := range map[string]string{
		"GET /v2/commands, the tenant's": "", "GET /v2/security-events": "", "GET /v2/documents": "", "GET /v2/catalog/versions": "",
		"GET /v2/traces": "", "GET /v2/traces, by subject": "&subject=patient-1", "GET /v2/traces, by tool and state": "&tool=book&state=SUCCEEDED",
	} {
		cases = append(cases, wideRoute(name, func(w *wideSite) wideCall { return w.paged(w.byStaff("", ""), filters) }))
	}
	return append(cases, wideStaffRoutes()...)
}

func wideCommandRoutes() []wideCase {
	return []wideCase{
		wideRoute("POST /v2/commands", func(w *wideSite) wideCall { return w.byPatient("", w.json(request("book", w.arguments()))) }),
		wideRoute("POST /v2/commands, L1", func(w *wideSite) wideCall { return w.byPatient("", w.json(request("hold", w.arguments()))) }),
		wideRoute("POST /v2/commands/{id}/confirm", func(w *wideSite) wideCall {
			c := w.prepare("book")
			return w.byPatient(c.CommandID, w.json(contracts.ConfirmRequest{Digest: c.Digest}))
		}),
		wideRoute("POST /v2/commands/{id}/reject", func(w *wideSite) wideCall { return w.byPatient(w.prepare("book").CommandID, "{}") }),
		wideRoute("POST /v2/commands/{id}/undo", func(w *wideSite) wideCall { return w.byPatient(w.prepare("hold").CommandID, "") }),
		wideRoute("POST /v2/commands/{id}/resolve", func(w *wideSite) wideCall {
			return w.byStaff(w.prepare("doubt").CommandID, w.json(contracts.ResolveRequest{State: contracts.StateFailed, Evidence: w.prose()}))
		}),
		wideRoute("POST /v2/commands/{id}/evidence", func(w *wideSite) wideCall { return w.byStaff(w.booked.CommandID, `{"content":true}`) }),
		wideRoute("GET /v2/commands/{id}", func(w *wideSite) wideCall { return w.byPatient(w.booked.CommandID, "") }),
		wideRoute("GET /v2/commands", func(w *wideSite) wideCall { return w.paged(w.byPatient("", ""), "") }),
		wideRoute("GET /v2/tools", func(w *wideSite) wideCall { return w.byPatient("", "") }),
		wideRoute("POST /v2/tools/{name}/calls", func(w *wideSite) wideCall { return w.byPatient("find", `{"arguments":`+w.arguments()+`}`) }),
		wideRoute("POST /v2/tools/{name}/calls, retrieval", func(w *wideSite) wideCall {
			return w.byPatient("look_up", `{"arguments":{"query":"`+words(3)+`"}}`)
		}),
		wideRoute("POST /v2/tokens", func(w *wideSite) wideCall {
			return wideCall{as: w.As(kioskSecret), body: w.json(contracts.TokenRequest{User: rand.Text(), DeviceID: "lobby"})}
		}),
		wideRoute("DELETE /v2/tokens/current", func(w *wideSite) wideCall { return wideCall{as: w.user(rand.Text())} }),
	}
}

func wideTurnRoutes() []wideCase {
	long := func(w *wideSite, body string) wideCall { return w.byPatient(w.lastTurn.ConversationID, body) }
	talk := func(w *wideSite) wideCall { return long(w, w.json(contracts.TurnRequest{Text: w.prose()})) }
	return []wideCase{
		wideRoute("POST /v2/conversations", func(w *wideSite) wideCall { return w.byPatient("", `{"agent":"desk"}`) }),
		wideRoute("GET /v2/conversations", func(w *wideSite) wideCall { return w.paged(w.byPatient("", ""), "") }),
		wideRoute("GET /v2/conversations/{id}", func(w *wideSite) wideCall { return long(w, "") }),
		wideRoute("GET /v2/conversations/{id}/turns", func(w *wideSite) wideCall { return w.paged(long(w, ""), "") }),
		wideRoute("GET /v2/results/{id}", func(w *wideSite) wideCall { return w.byPatient(w.offer.ResultRef, "") }),
		wideRoute("GET /v2/turns/{id}", func(w *wideSite) wideCall { return w.byPatient(w.lastTurn.TurnID, "") }),
		wideRoute("GET /v2/turns/{id}/events", func(w *wideSite) wideCall { return w.byPatient(w.lastTurn.TurnID, "") }),
		wideRoute("POST /v2/conversations/{id}/turns", talk),
		wideRoute("POST /v2/conversations/{id}/turns, a search", func(w *wideSite) wideCall { return long(w, `{"text":"Find"}`) }),
		// An erasure makes every node drop its caches, as each batch of retention does.
		wideRoute("POST /v2/conversations/{id}/turns, after the caches are dropped", func(w *wideSite) wideCall {
			harness.Must(w.staff.Erase(w.b.Context(), contracts.ErasureRequest{Subject: rand.Text()}))(w.b)
			return talk(w)
		}),
		wideRoute("POST /v2/conversations/{id}/choices", func(w *wideSite) wideCall {
			return long(w, w.json(firstOf(*w.say(contracts.TurnRequest{Text: "Find"}).SemanticResult)))
		}),
		wideRoute("POST /v2/turns/{id}/cancel", func(w *wideSite) wideCall {
			var reply contracts.Reply
			for frame, err := range w.patient.StartTurn(w.b.Context(), w.conversation(), rand.Text(), contracts.TurnRequest{Text: "Wait"}) {
				if harness.Check(w.b, reply.Add(harness.Must(frame, err)(w.b))); reply.Draft != "" {
					break
				}
			}
			return w.byPatient(reply.Started.TurnID, "")
		}),
		wideRoute("POST /v2/traces/{traceId}/steps", func(w *wideSite) wideCall {
			steps := repeated(min(wideFew*w.size, 100), ",", func(int) string { return w.json(contracts.ModelStep{Model: "own", Answer: paragraphs(2)}) })
			return w.byPatient(w.prepare("book").TraceID, `{"steps":[`+steps+`]}`)
		}),
	}
}

func wideStaffRoutes() []wideCase {
	source := func(w *wideSite) wideCall {
		return w.byStaff("", w.json(contracts.CatalogRequest{Source: w.catalog()}))
	}
	return []wideCase{
		wideRoute("GET /v2/traces/{traceId}", func(w *wideSite) wideCall { return w.byStaff(w.bigTrace, "") }),
		wideRoute("GET /v2/traces/{traceId}, of a turn", func(w *wideSite) wideCall { return w.byStaff(w.lastTurn.TraceID, "") }),
		wideRoute("POST /v2/revocations", func(w *wideSite) wideCall {
			return w.byStaff("", w.json(contracts.RevocationRequest{User: rand.Text()}))
		}),
		wideRoute("DELETE /v2/revocations/{id}", func(w *wideSite) wideCall { return w.byStaff(w.revocation(), "") }),
		wideRoute("PUT /v2/secrets/{name}", func(w *wideSite) wideCall {
			return w.byStaff(w.secret(), w.json(contracts.SecretRequest{Value: rand.Text()}))
		}),
		wideRoute("DELETE /v2/secrets/{name}", func(w *wideSite) wideCall { return w.byStaff(w.secret(), "") }),
		wideRoute("POST /v2/legal-holds", func(w *wideSite) wideCall {
			return w.byStaff("", w.json(contracts.LegalHoldRequest{Subject: rand.Text(), Reason: w.prose()}))
		}),
		wideRoute("DELETE /v2/legal-holds/{id}", func(w *wideSite) wideCall { return w.byStaff(w.legalHold(), "") }),
		wideRoute("POST /v2/erasures", func(w *wideSite) wideCall {
			return w.byStaff("", w.json(contracts.ErasureRequest{Subject: w.subject()}))
		}),
		wideRoute("PUT /v2/documents/{name}", func(w *wideSite) wideCall {
			return w.byStaff("large.md", w.json(contracts.DocumentRequest{Text: w.text()}))
		}),
		wideRoute("DELETE /v2/documents/{name}", func(w *wideSite) wideCall { return w.byStaff(w.document(), "") }),
		wideRoute("PUT /v2/skills", func(w *wideSite) wideCall { return w.byStaff("", w.json(contracts.SkillsRequest{Files: w.skills()})) }),
		wideRoute("PUT /v2/catalog", source),
		wideRoute("POST /v2/catalog/check", source),
		wideRoute("GET /v2/catalog/versions/{version}", func(w *wideSite) wideCall { return w.byStaff(w.unseenVersion(), "") }),
		wideRoute("POST /v2/log/verification", func(w *wideSite) wideCall { return w.byStaff("", "{}") }),
		wideRoute("POST /v2/projections/rebuild", func(w *wideSite) wideCall {
			w.awaitRebuild()
			return w.byStaff("", "")
		}),
	}
}

func (w *wideSite) awaitRebuild() {
	harness.Eventually(w.b, "no rebuild is running", func() bool { return !harness.Must(w.staff.Rebuild(w.b.Context()))(w.b).State.Running() })
}
