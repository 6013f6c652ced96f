package snapshot

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/expression"
)

type members map[string]jsontext.Value

// Loosen applies one step to the user's own criteria, and names those that it changed. A step that does not
// apply to them changes none.
func Loosen(step catalog.Loosening, criteria jsontext.Value) (loosened jsontext.Value, relaxed []string) {
	var before members
	set, applies := replacements(step, criteria)
	if !applies || json.Unmarshal(criteria, &before) != nil {
		return nil, nil
	}
	after := maps.Clone(before)
	maps.DeleteFunc(after, func(name string, _ jsontext.Value) bool { return slices.Contains(step.Drop, name) })
	maps.Copy(after, set)
	loosened, err := json.Marshal(after)
	if err == nil {
		loosened, err = arguments.Canonical(loosened)
	}
	if err != nil {
		return nil, nil
	}
	return loosened, differing(before, after)
}

// replacements takes a step whose expressions fail on the criteria as one that does not apply.
func replacements(step catalog.Loosening, criteria jsontext.Value) (set members, applies bool) {
	values, err := expression.Bind(members{"criteria": criteria})
	if err != nil {
		return nil, false
	}
	if step.When != nil {
		if applies, err := step.When.Bool(values); err != nil || !applies {
			return nil, false
		}
	}
	if step.Set == nil {
		return nil, true
	}
	raw, err := step.Set.JSON(values)
	applies = err == nil && json.Unmarshal(raw, &set) == nil
	return set, applies
}

// differing returns the names in order.
func differing(before, after members) []string {
	either := maps.Clone(before)
	maps.Copy(either, after)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(name string) bool { return bytes.Equal(before[name], after[name]) })
}
