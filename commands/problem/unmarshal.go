package problem

import (
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/arguments"
)

var strict = json.RejectUnknownMembers(true)

// Unmarshal reads well-formed JSON into a request, and refuses unknown fields. Its errors never quote a value.
func Unmarshal[In any](raw []byte, in *In) error {
	if err := json.Unmarshal(raw, in, strict); err != nil {
		return contracts.NewProblem(contracts.CodeMalformedRequest, misshapen(err))
	}
	return nil
}

func misshapen(err error) string {
	fault, ok := errors.AsType[*json.SemanticError](err)
	if !ok || fault.JSONPointer == "" {
		return "the body must be a JSON object"
	}
	var field string
	for name := range fault.JSONPointer.Tokens() {
		field = arguments.JoinField(field, name)
	}
	if errors.Is(err, json.ErrUnknownName) {
		return field + ": this request has no such field"
	}
	return field + ": has the wrong type"
}
