package provider

import (
	"cmp"
	"strings"

	"github.com/countersign-engine/countersign/domain/model"
)

// interactive is a question at which an app has halted.
type interactive struct {
	Type   string `json:"type"`
	Params struct {
		Description string `json:"description"`
		Options     []struct {
			Value string `json:"value"`
		} `json:"userSelectOptions"`
		Form []struct {
			Label string `json:"label"`
		} `json:"inputForm"`
		Child *interactive `json:"childrenResponse"`
	} `json:"params"`
}

// ask leaves the options unnumbered, since a number picks one of the engine's own candidates.
func (i *interactive) ask(said *transcript) model.Code {
	switch {
	case i.Params.Child != nil:
		return i.Params.Child.ask(said)
	case i.Type == "paymentPause":
		return model.Unauthorized
	}
	var items []string
	for _, option := range i.Params.Options {
		items = append(items, option.Value)
	}
	for _, field := range i.Params.Form {
		items = append(items, field.Label)
	}
	question := strings.TrimSpace(i.Params.Description + "\n" + strings.Join(items, " / "))
	if question != "" && cmp.Or(said.text.Len(), len(said.held)) > 0 {
		question = "\n" + question
	}
	return said.say(question)
}
