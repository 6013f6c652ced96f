package problem

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// Canonical returns a request's arguments in canonical form. Leaving them out means an empty object.
func Canonical(raw []byte) (jsontext.Value, error) {
	if len(raw) == 0 {
		return jsontext.Value("{}"), nil
	}
	canonical, err := arguments.Canonical(raw)
	return canonical, InArguments(err)
}

// InArguments names the field of a request at which its arguments are at fault. Other errors pass through.
func InArguments(err error) error {
	fault, ok := errors.AsType[*arguments.Error](err)
	if !ok {
		return err
	}
	if fault.Field == "" || strings.HasPrefix(fault.Field, "[") {
		return contracts.InvalidArgument("arguments"+fault.Field, fault.Reason)
	}
	return contracts.InvalidArgument("arguments."+fault.Field, fault.Reason)
}

// InRequest names the key of the catalog that cannot be mapped, and never the cause, which can quote a user's
// attributes. Other errors pass through.
func InRequest(err error) error {
	fault, ok := errors.AsType[*toolcall.BuildError](err)
	if !ok {
		return err
	}
	return contracts.InvalidArgument("arguments", "the tool's "+fault.Key+" cannot be made from them; "+
		"an argument or attribute may be missing, or hold what the system cannot be sent")
}
