package console

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/projections"
)

var (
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
	d := decoded[projections.Particulars](step.Details)
	return exhibit{
		At: step.At, Title: stepTitle(step.Type), State: d.State, Erased: step.Erased, Sealed: sealedParts(step.Content),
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
	return dotted(deliveryWords[call.Delivery], callWords(call))
}

func sealedParts(content []byte) []labelled {
	p, f := decoded[command.Proposal](content), decoded[command.Finding](content)
	return labels("User", p.User, "Subject", p.Subject, "Summary", p.Summary, "Arguments", string(p.Arguments),
		"Sent to", f.Target, "Headers", f.Headers, "Sent", f.Request, "Answered", f.Answer, "Result", string(f.Result),
		"Reason", f.Reason, "Fault", f.Fault, "Operator", f.Operator, "Evidence", f.Evidence)
}
