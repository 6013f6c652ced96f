package console

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

var (
	exhibitTitles = map[string]string{
		command.TypePrepared: "Prepared", command.TypeConfirmed: "Confirmed", command.TypeRejected: "Rejected", command.TypeExpired: "Expired",
		command.TypeChecked: "Checked before sending", command.TypeClaimed: "Taken up to be sent",
		command.TypeSucceeded: "Found to have succeeded", command.TypeFailed: "Found to have failed", command.TypeDoubted: "Left in doubt",
		command.TypeDisputed: "Contradicted by a late answer", command.TypeAnsweredLate: "Answered late",
	}
	deliveryWords = map[toolcall.Delivery]string{
		toolcall.NotSent: "Not sent", toolcall.Answered: "Sent and answered", toolcall.InDoubt: "May have arrived, with no clear answer",
	}
	verdictWords = map[toolcall.Verdict]string{
		toolcall.Succeeded: "The system says that the write took effect",
		toolcall.Failed:    "The system says that the write did not take effect",
		toolcall.Absent:    "The system has no record of the write, so far",
		toolcall.Unclear:   "The system's answer settles nothing",
	}
)

// exhibit is one piece of evidence. Sealed is empty unless content was asked for.
type exhibit struct {
	At            time.Time
	Title, State  string
	Facts, Sealed []labelled
	Erased        bool
}

type labelled struct{ Label, Text string }

func labels(pairs ...string) (all []labelled) {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			all = append(all, labelled{pairs[i], pairs[i+1]})
		}
	}
	return all
}

// decoded leaves zero what the JSON lacks, as it lacks all content that was not asked for.
func decoded[T any](raw []byte) (value T) {
	_ = json.Unmarshal(raw, &value, jsontext.AllowInvalidUTF8(true))
	return value
}

func stepExhibit(step contracts.Step) exhibit {
	d := decoded[struct {
		State   string            `json:"state"`
		Source  string            `json:"source"`
		Code    string            `json:"code"`
		Channel string            `json:"channel"`
		SendBy  time.Time         `json:"sendBy"`
		Call    toolcall.Exchange `json:"call"`
		By      identity.Actor    `json:"by"`
	}](step.Details)
	return exhibit{
		At: step.At, Title: cmp.Or(exhibitTitles[step.Type], step.Type), State: d.State, Erased: step.Erased, Sealed: sealedParts(step.Content),
		Facts: labels("Call", exchangeWords(d.Call), "Code", d.Code, "Found by", d.Source, "Client", d.By.Client, "Device", d.By.Device,
			"Through", d.Channel, "Deadline", when(d.SendBy)),
	}
}

func answerExhibit(answer *contracts.StatusAnswer) *exhibit {
	return &exhibit{
		At: answer.At, Title: verdictWords[toolcall.Verdict(answer.Verdict)], Sealed: sealedParts(answer.Content),
		Facts: labels("Call", exchangeWords(decoded[toolcall.Exchange](answer.Call))),
	}
}

func exchangeWords(call toolcall.Exchange) string {
	if call.Delivery == "" {
		return ""
	}
	words := []string{deliveryWords[call.Delivery]}
	if call.Status != 0 {
		words = append(words, fmt.Sprint("HTTP ", call.Status))
	}
	if call.Cause != "" {
		words = append(words, strings.ReplaceAll(string(call.Cause), "_", " "))
	}
	return strings.Join(append(words, fmt.Sprint(call.DurationMs, " ms")), " · ")
}

func sealedParts(content []byte) []labelled {
	p, f := decoded[command.Proposal](content), decoded[command.Finding](content)
	return labels("User", p.User, "Subject", p.Subject, "Summary", p.Summary, "Arguments", string(p.Arguments),
		"Sent to", f.Target, "Headers", f.Headers, "Sent", f.Request, "Answered", f.Answer, "Result", string(f.Result),
		"Reason", f.Reason, "Fault", f.Fault, "Operator", f.Operator, "Evidence", f.Evidence)
}
