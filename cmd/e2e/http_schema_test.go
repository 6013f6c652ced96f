package e2e

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestHTTP_EveryDocumentedSuccessFitsTheOpenAPIFile(t *testing.T) {
	t.Parallel()
	const undo = "\n    undo: {tool: hold, arguments: '{\"slotId\": \"undo-\" + args.slotId}'}"
	w, ctx := newHTTPSite(t, edited(t, usualCatalog, bookWindow, bookWindow+undo, "[operate, traces]", "[operate, traces, documents]")), t.Context()
	if w.send("", "GET /openapi.json", "").body != string(contracts.OpenAPI) {
		t.Error("another OpenAPI file is served")
	}
	patient, operator := w.user(kioskSecret, contracts.TokenRequest{User: "patient-1", DeviceID: "kiosk-1"}), w.as(operatorSecret)
	lists := func() {
		for _, reader := range []contracts.Client{patient, operator} {
			harness.Must(reader.Commands(ctx, "", contracts.Page{Limit: 2}))(t)
		}
		harness.Must(operator.Traces(ctx, contracts.TraceFilter{}, contracts.Page{Limit: 2}))(t)
		harness.Must(operator.Revocations(ctx))(t)
		harness.Must(operator.Usage(ctx, contracts.UsageFilter{}))(t)
	}
	lists()
	harness.Must(patient.Tools(ctx))(t)
	harness.Must(operator.Providers(ctx))(t)
	for _, answer := range []string{`{"slots":[]}`, "", "null", "plain text"} {
		w.downstream.On("/find", harness.Answer(http.StatusOK, answer))
		harness.Must(patient.Call(ctx, "find", contracts.CallRequest{}))(t)
	}

	same := contracts.InTrace(strings.Repeat("cd", 16))
	book := func(slot string) contracts.Command { return prepare(t, patient, "book", `{"slotId":"`+slot+`"}`, same) }
	booked := confirm(t, patient, book("s-1"))
	expectState(t, booked, contracts.StateSucceeded)
	harness.Must(patient.Reject(ctx, book("s-2").CommandID, contracts.RejectRequest{}))(t)
	w.downstream.On("/book", harness.Answer(http.StatusConflict, "taken"))
	failed := confirm(t, patient, book("s-3"))
	_, err := tryConfirm(t, patient, failed)
	expectProblem(t, err, contracts.CodeCommandNotPending)

	held, release := harness.Held(harness.HangUp)
	w.downstream.On("/book", held)
	w.downstream.On("/hold", held)
	prepare(t, patient, "hold", `{"slotId":"s-4"}`, contracts.WaitFor(0))
	running := confirm(t, patient, book("s-4"), contracts.WaitFor(0))
	harness.Must(patient.Undo(ctx, booked.CommandID, "undo-1", noWait))(t)
	release()
	expectState(t, harness.Must(patient.Undo(ctx, booked.CommandID, "undo-1"))(t), contracts.StateUnknown)
	awaitState(t, patient, running.CommandID, contracts.StateUnknown)
	_, err = tryConfirm(t, patient, book("s-4"))
	expectProblem(t, err, contracts.CodeEquivalentCommandOpen)
	harness.Must(operator.Resolve(ctx, running.CommandID, contracts.ResolveRequest{State: contracts.StateFailed, Evidence: "not in the ledger"}))(t)

	revocation := harness.Must(operator.Revoke(ctx, contracts.RevocationRequest{User: "patient-2", Tool: "book"}))(t)
	lists()
	harness.Must(operator.PutDocument(ctx, "a/b.md", "text"))(t)
	harness.Must(operator.Documents(ctx, contracts.Page{}))(t)
	harness.Must(operator.RebuildIndex(ctx))(t)
	harness.Check(t, operator.DeleteDocument(ctx, "a/b.md"))
	harness.Must(operator.Documents(ctx, contracts.Page{}))(t)
	harness.Must(w.as(adminSecret).ReloadSkills(ctx, map[string]string{"mercy/a.md": "text"}))(t)
	harness.Check(t, operator.Reinstate(ctx, revocation.RevocationID))
	for _, reader := range []contracts.Client{w.as(analystSecret), operator} {
		harness.Must(reader.Trace(ctx, running.TraceID, ""))(t)
	}
	harness.Must(w.as(adminSecret).PublishCatalog(ctx, strings.Replace(usualCatalog, foreignSecret, "short", 1)))(t)
	useEveryOversightRoute(t, w.as(adminSecret), operator, running.CommandID)
	harness.Must(w.as(adminSecret).Verify(ctx, harness.Must(w.as(adminSecret).Checkpoint(ctx))(t).Text))(t)
	harness.Must(w.as(adminSecret).Rebuild(ctx))(t)
	harness.Must(w.as(adminSecret).StartRebuild(ctx))(t)
	useEveryCustodyRoute(t, w.as(adminSecret), operator)
	harness.Check(t, patient.SignOut(ctx))
	w.expectEverySuccessSeen(false)
}

func TestHTTP_TheCatalogSchemaAcceptsTheExamplesAndNoMistake(t *testing.T) {
	t.Parallel()
	schema := harness.Must(jsonschema.NewCompiler().Compile("../../contracts/catalog.schema.json"))(t)
	validate := func(text string) error {
		asJSON := harness.Must(yaml.YAMLToJSON([]byte(text)))(t)
		return schema.Validate(harness.Must(jsonschema.UnmarshalJSON(bytes.NewReader(asJSON)))(t))
	}
	for _, text := range []string{string(hospital.Catalog), usualCatalog} {
		if err := validate(text); err != nil {
			t.Errorf("%v in:\n%s", err, text)
		}
	}
	for right, wrong := range map[string]string{
		"risk: L0": "risk: L3", "    risk: L1\n": "", "confirmWithin": "confirm_within", "[admin]": "[root]", "id: kiosk": "id: a kiosk", "every: 200ms": "every: 200",
	} {
		if validate(strings.Replace(usualCatalog, right, wrong, 1)) == nil {
			t.Errorf("%q passes in place of %q", wrong, right)
		}
	}
}
