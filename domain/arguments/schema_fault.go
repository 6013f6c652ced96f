package arguments

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

const (
	reasonUnknown = "is not a known property"
	reasonNoMatch = "matches none of the allowed forms"
)

// A rank orders faults by how much they help; the lowest is reported.
type rank int

const (
	// A misspelt property is also a missing one, and the misspelling is the cause.
	rankUnknown rank = iota
	rankWrong
	// When one part of a composed schema fails, its good properties are left over too.
	rankLeftOver
)

type fault struct {
	path   []string
	reason string
	rank   rank
}

func compareFaults(a, b fault) int {
	return cmp.Or(cmp.Compare(a.rank, b.rank), slices.CompareFunc(a.path, b.path, compareSteps), cmp.Compare(a.reason, b.reason))
}

// compareSteps puts item 2 before item 10.
func compareSteps(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// chiefFault picks one fault by a total order, since the library finds them in map order.
func chiefFault(failure *jsonschema.ValidationError) fault {
	switch failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.AllOf, *kind.Reference:
		if len(failure.Causes) > 0 {
			return slices.MinFunc(causes(failure), compareFaults)
		}
	case *kind.AnyOf, *kind.OneOf:
		return alternativesFault(failure)
	}
	return leafFault(failure)
}

func causes(failure *jsonschema.ValidationError) []fault {
	faults := make([]fault, len(failure.Causes))
	for i, cause := range failure.Causes {
		faults[i] = chiefFault(cause)
	}
	return faults
}

func alternativesFault(failure *jsonschema.ValidationError) fault {
	here := fault{failure.InstanceLocation, "matches more than one of the allowed forms", rankWrong}
	if len(failure.Causes) == 0 {
		return here
	}
	var hints []string
	for _, f := range causes(failure) {
		if len(f.path) > len(here.path) {
			f.reason = JoinField("", f.path[len(f.path)-1]) + " " + f.reason
		}
		hints = append(hints, f.reason)
	}
	here.reason = reasonNoMatch + " (" + abridge(slices.Compact(hints), "; or ") + ")"
	return here
}

func leafFault(failure *jsonschema.ValidationError) fault {
	at := failure.InstanceLocation
	inside := func(name string) []string { return slices.Concat(at, []string{name}) }
	switch k := failure.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		return fault{inside(slices.Min(k.Properties)), reasonUnknown, rankUnknown}
	case *kind.Required:
		return fault{inside(k.Missing[0]), "is required", rankWrong}
	case *kind.DependentRequired:
		return fault{inside(k.Missing[0]), "is required when " + JoinField("", k.Prop) + " is given", rankWrong}
	case *kind.PropertyNames:
		// The library goes on to overwrite this kind's location, so it is not reported.
		return fault{nil, "has a property whose name is not allowed: " + JoinField("", k.Property), rankWrong}
	case *kind.FalseSchema:
		if strings.HasSuffix(failure.SchemaURL, "/unevaluatedProperties") {
			return fault{at, reasonUnknown, rankLeftOver}
		}
	}
	return fault{at, requirement(failure.ErrorKind), rankWrong}
}

// requirement words what the schema wants, and never what it got.
func requirement(broken jsonschema.ErrorKind) string {
	switch k := broken.(type) {
	case *kind.Type:
		return "must be of type " + strings.Join(k.Want, " or ")
	case *kind.Enum:
		return "must be one of " + literals(k.Want...)
	case *kind.Const:
		return "must be " + literals(k.Want)
	case *kind.Format:
		return "must be a valid " + k.Want
	case *kind.Pattern:
		return "must match the pattern " + strconv.Quote(k.Want)
	case *kind.MinLength:
		return count("at least", k.Want, "character", "characters")
	case *kind.MaxLength:
		return count("at most", k.Want, "character", "characters")
	case *kind.MinItems:
		return count("at least", k.Want, "item", "items")
	case *kind.MaxItems:
		return count("at most", k.Want, "item", "items")
	case *kind.MinProperties:
		return count("at least", k.Want, "property", "properties")
	case *kind.MaxProperties:
		return count("at most", k.Want, "property", "properties")
	case *kind.Contains:
		return "must have an item of the required form"
	case *kind.MinContains:
		return count("at least", k.Want, "item", "items") + " of the required form"
	case *kind.MaxContains:
		return count("at most", k.Want, "item", "items") + " of the limited form"
	case *kind.UniqueItems:
		return fmt.Sprintf("must not repeat an item, but items %d and %d are equal", k.Duplicates[0], k.Duplicates[1])
	case *kind.Minimum:
		return "must be at least " + decimal(k.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + decimal(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(k.Want)
	default:
		return "is not allowed"
	}
}

func count(bound string, n int, one, many string) string {
	if n == 1 {
		many = one
	}
	return fmt.Sprintf("must have %s %d %s", bound, n, many)
}

func decimal(number *big.Rat) string {
	digits, _ := number.FloatPrec()
	return number.FloatString(digits)
}

func literals(values ...any) string {
	texts := make([]string, len(values))
	for i, value := range values {
		encoded, _ := json.Marshal(value) // It was decoded from JSON.
		texts[i] = string(encoded)
	}
	return abridge(texts, ", ")
}

func abridge(texts []string, separator string) string {
	const most = 10
	if len(texts) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(texts[:most], separator), len(texts)-most)
	}
	return strings.Join(texts, separator)
}

// fieldIn needs the value to tell an array's index from a property that is named by digits.
func fieldIn(value any, steps []string) string {
	path := ""
	for _, step := range steps {
		if items, isArray := value.([]any); isArray {
			index, _ := strconv.Atoi(step)
			path, value = path+"["+step+"]", items[index]
		} else {
			path, value = JoinField(path, step), asSubschema(value)[step]
		}
	}
	return path
}
