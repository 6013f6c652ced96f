package toolcall_test

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

func TestEvidenceLeavesOutAnAnswerThatIsTheResult(t *testing.T) {
	for body, kept := range map[string]string{"{\"a\":1}\n": "", `{"a": 1}`: `{"a": 1}`, "ok": "ok"} {
		report := answer(200, body)
		report.Target, report.Sent, report.Took = "POST /book", []byte(`{}`), 1500*time.Millisecond
		exchange, transcript := report.Evidence(toolcall.Judge(report))
		if want := (toolcall.Exchange{Delivery: toolcall.Answered, Status: 200, DurationMs: 1500}); exchange != want {
			t.Errorf("exchange = %+v, want %+v", exchange, want)
		}
		if want := (toolcall.Transcript{Target: "POST /book", Request: `{}`, Answer: kept}); transcript != want {
			t.Errorf("transcript = %+v, want %+v", transcript, want)
		}
	}
}

func TestAnyAnswerCanBeRecordedInBoundedSpace(t *testing.T) {
	const bound = toolcall.MaxAnswer + 2<<20
	codec := event.NewCodec(&toolcall.Called{})
	for name, body := range map[string]string{
		"NUL":                "PRIVATE\x00",
		"half surrogate":     `{"PRIVATE":"\ud83d"}`,
		"keys broken alike":  "{\"\xff\":1,\"\xfe\":2}",
		"huge JSON":          `"` + strings.Repeat("x", toolcall.MaxAnswer-2) + `"`,
		"huge, cut mid-rune": strings.Repeat("挂", toolcall.MaxAnswer/3),
		"huge NULs":          strings.Repeat("\x00", toolcall.MaxAnswer),
		"huge broken text":   `"` + strings.Repeat("\xff", toolcall.MaxAnswer-2) + `"`,
	} {
		t.Run(name, func(t *testing.T) {
			report := answer(200, body)
			report.Target, report.Sent = "POST /"+body, []byte(body)
			outcome := toolcall.Judge(report)
			called := &toolcall.Called{Verdict: outcome.Verdict, Content: toolcall.Reading{Result: outcome.Result}}
			called.Exchange, called.Content.Transcript = report.Evidence(outcome)

			meta, content, err := event.Encode(called)
			if err != nil || outcome.Verdict != toolcall.Succeeded || len(content) > bound || strings.Contains(string(meta), "PRIVATE") {
				t.Fatalf("stored %s with %d bytes of content, %v", meta, len(content), err)
			}
			decoded, err := codec.Decode(called.Name(), meta, content)
			if err != nil {
				t.Fatal(err)
			}
			if got := decoded.(*toolcall.Called).Content; got.Transcript != called.Content.Transcript || string(got.Result) != string(outcome.Result) {
				t.Error("the content changed in storage")
			}
		})
	}
}
