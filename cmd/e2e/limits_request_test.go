package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// limitsBooking is a request to prepare, of exactly the size.
func limitsBooking(size int) string {
	const before, after = `{"tool":"book","arguments":{"slotId":"`, `"}}`
	return before + strings.Repeat("a", size-len(before)-len(after)) + after
}

func TestLimits_ARequestIsAtMostOneMiB(t *testing.T) {
	t.Parallel()
	w := newHTTPSite(t, usualCatalog)
	patient := w.patient("patient-1")
	for _, length := range []func(*http.Request){func(*http.Request) {}, func(r *http.Request) { r.ContentLength = -1 }} {
		w.send(patient.Credential, "POST /v2/commands", limitsBooking(1<<20), length).expect(t, http.StatusCreated)
		w.send(patient.Credential, "POST /v2/commands", limitsBooking(1<<20+1), length).expectProblem(t, contracts.CodeTooLarge, "1 MiB")
	}
	made := harness.Must(patient.Commands(t.Context(), "", contracts.Page{}))(t).Items
	if len(made) != 2 {
		t.Fatalf("%d commands were made", len(made))
	}
	expectState(t, confirm(t, patient, made[0]), contracts.StateSucceeded)
	if sent := w.downstream.Ledger("/book")[0].Body; !strings.Contains(limitsBooking(1<<20), sent) {
		t.Errorf("%d other bytes were sent", len(sent))
	}

	// These clients read nothing until they have sent all that they mean to.
	huge := limitsBooking(16 << 20)
	for name, rest := range map[string]string{
		"declared":  fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(huge), huge),
		"chunked":   fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(huge), huge),
		"announced": fmt.Sprintf("Content-Length: %d\r\nExpect: 100-continue\r\n\r\n", len(huge)),
	} {
		t.Run(name, func(t *testing.T) {
			conn := harness.Must(net.Dial("tcp", strings.TrimPrefix(w.URL, "http://")))(t)
			defer conn.Close()
			harness.Check(t, conn.SetDeadline(time.Now().Add(harness.Patience)))
			harness.Must(io.WriteString(conn, "POST /v2/commands HTTP/1.1\r\nHost: engine\r\nAuthorization: Bearer "+patient.Credential+"\r\n"+rest))(t)
			response, err := http.ReadResponse(bufio.NewReader(conn), nil)
			harness.Check(t, err)
			defer response.Body.Close()
			if response.StatusCode != http.StatusRequestEntityTooLarge {
				t.Errorf("got %s", response.Status)
			}
		})
	}
}

func TestLimits_ARequestNestsAtMost64Levels(t *testing.T) {
	t.Parallel()
	w := newHTTPSite(t, usualCatalog)
	patient := w.user(kioskSecret, contracts.TokenRequest{User: "patient-1"})
	// The request and its arguments are the first two levels.
	nested := func(levels int) string {
		return `{"slotId":"s-1","note":` + strings.Repeat("[", levels-2) + strings.Repeat("]", levels-2) + `}`
	}
	done := confirm(t, patient, prepare(t, patient, "book", nested(64)))
	expectState(t, done, contracts.StateSucceeded)
	harness.Must(w.as(analystSecret).Trace(t.Context(), done.TraceID, ""))(t)
	for _, levels := range []int{65, 400_000} {
		w.send(patient.Credential, "POST /v2/commands", `{"tool":"book","arguments":`+nested(levels)+`}`).
			expectProblem(t, contracts.CodeMalformedRequest, "64 levels")
	}
}

func TestLimits_AToolsAnswerIsAtMostFourMiB(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient, largest := s.patient("patient-1"), `"`+strings.Repeat("a", 4<<20-2)+`"`
	s.downstream.On("/find", harness.Answer(http.StatusOK, largest))
	if got := harness.Must(patient.Call(t.Context(), "find", contracts.CallRequest{}))(t).Result; string(got) != largest {
		t.Errorf("got %d other bytes", len(got))
	}
	s.downstream.On("/find", harness.Answer(http.StatusOK, largest+" "))
	_, err := patient.Call(t.Context(), "find", contracts.CallRequest{})
	expectProblem(t, err, contracts.CodeToolFailed)
	cliExpectText(t, err.Error(), "answer_too_large")
}
