package capability

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/projections"
)

const recordArgument = "recordId"

// reserved names say who acts or which process runs. The token and the catalog decide that, and a model may not,
// whatever a tool's schema allows.
var (
	reserved   = []string{"userid", "tenantid", "activeorgid", "flowmodelkey", "variables", "processinstanceid"}
	separators = strings.NewReplacer("_", "", "-", "")
)

// argumentsOf returns an invocation's arguments, with its record id among them.
func argumentsOf(in contracts.Invocation) ([]byte, error) {
	if string(in.Arguments) == "null" {
		in.Arguments = nil
	}
	args, err := problem.Canonical(in.Arguments)
	if err != nil {
		return nil, err
	}
	var members map[string]jsontext.Value
	if err := json.Unmarshal(args, &members); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if slices.Contains(reserved, strings.ToLower(separators.Replace(name))) {
			return nil, contracts.InvalidArgument("arguments."+arguments.JoinField("", name), "comes from the token or the catalog, and cannot be given")
		}
	}
	if in.RecordID == "" {
		return args, nil
	}
	record := projections.Wire(in.RecordID)
	if given, ok := members[recordArgument]; ok && !bytes.Equal(given, record) {
		return nil, contracts.InvalidArgument(recordArgument, "differs from the one in the arguments; give it once")
	}
	members[recordArgument] = record
	return json.Marshal(members)
}
