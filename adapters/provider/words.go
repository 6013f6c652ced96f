package provider

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/model"
)

// words passes the text of deltas to a transcript.
type words struct {
	said           *transcript
	text, thinking fragments
}

func (w *words) take(d delta) model.Code {
	// A server that fills both fields puts the same in each.
	thinking := d.ReasoningContent
	if !present(thinking) {
		thinking = d.Reasoning
	}
	if failure := w.said.think(w.thinking.next(thinking)); failure != "" {
		return failure
	}
	if d.Content.Kind() == '[' {
		return w.takeParts(d.Content)
	}
	return w.said.say(w.text.next(d.Content) + textOf(d.Refusal))
}

func (w *words) takeParts(list jsontext.Value) model.Code {
	var parts []part
	if json.Unmarshal(list, &parts, lenient) != nil {
		return model.Broken
	}
	for _, p := range parts {
		if failure := w.takePart(p); failure != "" {
			return failure
		}
	}
	return ""
}

func (w *words) takePart(p part) model.Code {
	if p.Interactive != nil {
		return p.Interactive.ask(w.said)
	}
	if p.Type != "" && p.Type != "text" {
		return ""
	}
	var nested struct {
		Content string `json:"content"`
	}
	_ = json.Unmarshal(p.Text, &nested, lenient) // It fails for plain text.
	return w.said.say(cmp.Or(nested.Content, w.text.next(p.Text)))
}
