package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// clientsOf starts a catalog whose kiosk is granted the tools.
func clientsOf(tools string) string {
	return `egress: {allow: [127.0.0.1]}
clients:
  - {id: kiosk, tenant: mercy, secret: ` + kioskSecret + `, scopes: [commands], tools: [` + tools + `]}
  - {id: operator, tenant: mercy, secret: ` + operatorSecret + `, scopes: [operate, traces]}
  - {id: analyst, tenant: mercy, secret: ` + analystSecret + `, scopes: [traces, traces.content]}
  - {id: admin, tenant: mercy, secret: ` + adminSecret + `, scopes: [admin]}
`
}

var codedCatalog = clientsOf("find, book") + `tools:
  - name: find
    tenant: mercy
    risk: L0
    input: {type: object, required: [department], properties: {department: {type: string}}}
    call:
      http: {url: "${DOWNSTREAM}/sources", method: GET, query: '{"deptCode": args.department}'}
      succeeded: response.body.code == 0
      result: 'response.body.data.map(s, {"slotId": s.srcId})'
      reason: response.body.msg
  - name: book
    tenant: mercy
    risk: L2
    input: {type: object, required: [slotId], properties: {slotId: {type: string}}}
    call:
      http: {url: "${DOWNSTREAM}/reg", body: '{"patId": attributes.hisId, "srcId": args.slotId}'}
      succeeded: response.body.code == 0
      failed: response.body.code in [1001, 1002]
      result: response.body.data
      reason: response.body.msg
    status:
      http: {url: "${DOWNSTREAM}/query", method: POST, body: '{"patId": attributes.hisId, "srcId": args.slotId}'}
      succeeded: response.body.code == 0 && size(response.body.data) > 0
      absent: response.body.code == 0 && size(response.body.data) == 0
      result: response.body.data[0]
      every: 100ms
      absentAfter: 1ms
`

// codedSystem always answers 200, knows patients and slots by its own ids, and looks at no header.
type codedSystem struct{ registered sync.Map }

type registration struct{ PatID, SrcID string }

func registrationIn(r *http.Request) (asked registration) {
	_ = json.NewDecoder(r.Body).Decode(&asked) // What cannot be read matches no registration.
	return asked
}

func (c *codedSystem) register(w http.ResponseWriter, r *http.Request) {
	asked := registrationIn(r)
	number := fmt.Sprintf(`{"regNo": "%s/%s"}`, asked.PatID, asked.SrcID)
	switch asked.SrcID {
	case "full":
		fmt.Fprint(w, `{"code": 1001, "msg": "该号源已约满，\r\n请另选时间。"}`)
	case "busy":
		fmt.Fprint(w, `{"code": 9999, "msg": "ORA-00060"}`)
	case "slow":
		c.registered.Store(asked, number)
		fmt.Fprint(w, `{"code": 9999, "msg": "ORA-01013"}`)
	default:
		c.registered.Store(asked, number)
		fmt.Fprintf(w, `{"code": 0, "data": %s}`, number)
	}
}

func (c *codedSystem) query(w http.ResponseWriter, r *http.Request) {
	number, found := c.registered.Load(registrationIn(r))
	if !found {
		number = ""
	}
	fmt.Fprintf(w, `{"code": 0, "data": [%s]}`, number)
}

func (s *site) hospitalPatient(name, hisID string) contracts.Client {
	return s.User(kioskSecret, contracts.TokenRequest{User: name, Attributes: json.RawMessage(`{"hisId": "` + hisID + `"}`)})
}

func bookSlot(t *testing.T, user contracts.Client, slot string) contracts.Command {
	t.Helper()
	return book(t, user, `{"slotId": "`+slot+`"}`)
}

// traceText is a whole trace, as the holder of the secret sees it.
func (s *site) traceText(t *testing.T, secret, traceID string) string {
	t.Helper()
	var text strings.Builder
	for _, step := range stepsOf(t, s.As(secret), traceID) {
		fmt.Fprintf(&text, "%s %s %s\n", step.Type, step.Details, step.Content)
	}
	return text.String()
}

func TestSYS01_ASystemThatAlwaysAnswers200IsConnectedByCatalogAlone(t *testing.T) {
	t.Parallel()
	s, his := newSite(t, codedCatalog), new(codedSystem)
	s.downstream.On("/reg", his.register)
	s.downstream.On("/query", harness.Answer(http.StatusOK, `{"code": 500, "data": []}`))
	patient := s.hospitalPatient("patient-1", "H7")

	t.Run("it books", func(t *testing.T) {
		done := bookSlot(t, patient, "s-1")
		expectState(t, done, contracts.StateSucceeded)
		if sent := s.downstream.Ledger("/reg")[0].Body; sent != `{"patId":"H7","srcId":"s-1"}` || string(done.Result) != `{"regNo":"H7/s-1"}` {
			t.Errorf("it sent %s, and the result is %s", sent, done.Result)
		}
	})
	t.Run("it refuses with a reason that only the patient sees", func(t *testing.T) {
		const reason = "该号源已约满， 请另选时间。"
		refused := bookSlot(t, patient, "full")
		expectState(t, refused, contracts.StateFailed)
		if *refused.Error != (contracts.CommandError{Code: "TOOL_REFUSED", Message: reason}) || !strings.HasSuffix(refused.Message, reason) {
			t.Errorf("the patient is told %q, with %+v", refused.Message, refused.Error)
		}
		seen := harness.Must(s.As(operatorSecret).Command(t.Context(), refused.CommandID))(t)
		expectSilentOn(t, seen.Message+seen.Error.Message+s.traceText(t, operatorSecret, refused.TraceID), "约满")
	})
	t.Run("an unlisted code is unknown, and is settled by patient and slot", func(t *testing.T) {
		landed, lost := bookSlot(t, patient, "slow"), bookSlot(t, s.hospitalPatient("patient-2", "H8"), "busy")
		expectState(t, landed, contracts.StateUnknown)
		expectState(t, lost, contracts.StateUnknown)
		expectSilentOn(t, lost.Message+lost.Error.Message, "ORA")
		harness.Eventually(t, "both were asked after in vain", func() bool { return len(s.downstream.Ledger("/query")) >= 4 })
		expectState(t, harness.Must(patient.Command(t.Context(), landed.CommandID))(t), contracts.StateUnknown)

		s.downstream.On("/query", his.query)
		if settled := awaitState(t, patient, landed.CommandID, contracts.StateSucceeded); string(settled.Result) != `{"regNo":"H7/slow"}` {
			t.Errorf("the result is %s", settled.Result)
		}
		awaitState(t, s.As(operatorSecret), lost.CommandID, contracts.StateFailed)
		s.expectWrites(t, "/reg", 4)
	})
	t.Run("a failed read is not an empty one", func(t *testing.T) {
		find := func(answer string) (contracts.CallResult, error) {
			s.downstream.On("/sources", harness.Answer(http.StatusOK, answer))
			return patient.Call(t.Context(), "find", contracts.CallRequest{Arguments: json.RawMessage(`{"department": "A&E"}`)})
		}
		for answer, want := range map[string]string{`{"code": 0, "data": [{"srcId": "s-1"}]}`: `[{"slotId":"s-1"}]`, `{"code": 0, "data": []}`: `[]`} {
			if got := harness.Must(find(answer))(t); string(got.Result) != want || s.downstream.Ledger("/sources")[0].Query != "deptCode=A%26E" {
				t.Errorf("%s gave %s", answer, got.Result)
			}
		}
		_, err := find(`{"code": 2001, "msg": "The timetable is being updated.", "data": []}`)
		expectMentions(t, expectProblem(t, err, contracts.CodeToolFailed).Detail, "The timetable is being updated.")
		_, err = find(`<html>Bad gateway</html>`)
		expectSilentOn(t, expectProblem(t, err, contracts.CodeToolFailed).Detail, "gateway", "no such key")
	})
	s.Stop()
	expectSilentOn(t, s.Stderr.String(), "timetable", "约满", "ORA-", "no such key")
}

func TestAWrongExpressionIsRefusedAtPublishWithItsLine(t *testing.T) {
	t.Parallel()
	s := newSite(t, codedCatalog)
	for _, c := range []struct{ right, wrong, key string }{
		{"args.department}", "args.dept}", "tools[0].call.http.query"},
		{"attributes.hisId", "attribute.hisId", "tools[1].call.http.body"},
		{"response.body.code in [1001, 1002]", "response.status + 1", "tools[1].call.failed"},
		{"response.body.data[0]", "response.data[0]", "tools[1].status.result"},
	} {
		before, _, _ := strings.Cut(codedCatalog, c.right)
		_, err := s.As(adminSecret).PublishCatalog(t.Context(), strings.Replace(codedCatalog, c.right, c.wrong, 1))
		expectMentions(t, expectProblem(t, err, contracts.CodeInvalidArgument).Detail, fmt.Sprintf("line %d: %s:", strings.Count(before, "\n")+1, c.key))
	}
}

func TestAnExpressionThatFailsOnAWritesAnswerGivesUnknownAndKeepsTheAnswer(t *testing.T) {
	t.Parallel()
	s := newSite(t, codedCatalog)
	patient := s.hospitalPatient("patient-1", "H7")
	for rule, answer := range map[string]string{
		"succeeded": `{"errno": "kept-1"}`, "result": `{"code": 0, "info": "kept-2"}`, "reason": `{"code": 1001, "info": "kept-3"}`,
	} {
		s.downstream.On("/reg", harness.Answer(http.StatusOK, answer))
		c := bookSlot(t, patient, rule)
		expectState(t, c, contracts.StateUnknown)
		expectMentions(t, s.traceText(t, analystSecret, c.TraceID), strings.ReplaceAll(answer, `"`, `\"`), `"fault":"`+rule+": no such key")
		expectSilentOn(t, s.traceText(t, operatorSecret, c.TraceID)+c.Message+c.Error.Message+s.Stderr.String(), "kept-", "no such key")
	}
	s.expectWrites(t, "/reg", 3)
}

func TestAWriteThatCannotBeBuiltIsNotPrepared(t *testing.T) {
	t.Parallel()
	s := newSite(t, codedCatalog)
	_, err := s.patient("has-no-attributes").Prepare(t.Context(), rand.Text(), request("book", `{"slotId": "s-1"}`))
	detail := expectProblem(t, err, contracts.CodeInvalidArgument).Detail
	expectMentions(t, detail, "call.http.body")
	expectSilentOn(t, detail, "no such key")
	s.expectWrites(t, "", 0)
}
