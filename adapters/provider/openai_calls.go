package provider

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/model"
)

const (
	maxCalls     = 32
	maxArguments = 256 << 10
	// maxLabel bounds a call's id, and its name.
	maxLabel    = 1 << 10
	noArguments = "{}"
)

// callDelta is a call, or a fragment of one.
type callDelta struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name string `json:"name"`
		// Arguments is a string, except from servers that send the object itself.
		Arguments jsontext.Value `json:"arguments"`
	} `json:"function"`
}

type openCall struct {
	index     *int
	id, name  string
	arguments []byte
	fragments fragments
	// namedAgain means that the latest delta had the name and nothing else. It may have announced another call.
	namedAgain bool
}

// calls assembles tool calls from their fragments.
type calls []*openCall

func (all *calls) take(d callDelta) (grew, fits bool) {
	call := all.addressedBy(d)
	if call == nil || call.isFollowedBy(d) {
		if call != nil {
			d.Function.Name = cmp.Or(d.Function.Name, call.name)
		}
		if d.ID == "" && d.Function.Name == "" && !present(d.Function.Arguments) {
			return false, true
		}
		call, grew = &openCall{index: d.Index, id: d.ID}, true
		*all = append(*all, call)
	}
	arguments := call.fragments.next(d.Function.Arguments)
	if d.Function.Arguments.Kind() == '{' {
		arguments = strings.ToValidUTF8(string(d.Function.Arguments), "\uFFFD")
	}
	call.namedAgain = d.Function.Name != "" && arguments == ""
	call.name, call.arguments = cmp.Or(call.name, d.Function.Name), append(call.arguments, arguments...)
	return grew || arguments != "", len(*all) <= maxCalls && len(call.arguments) <= maxArguments && max(len(call.id), len(call.name)) <= maxLabel
}

// addressedBy returns the latest call that the delta's id and index allow, or nil. Each may be missing, or the same
// for every call.
func (all calls) addressedBy(d callDelta) *openCall {
	for _, call := range slices.Backward(all) {
		if (d.ID == "" || d.ID == call.id) && (d.Index == nil || call.index == nil || *d.Index == *call.index) {
			return call
		}
	}
	return nil
}

// isFollowedBy tells a new call from a fragment that repeats the name.
func (c *openCall) isFollowedBy(d callDelta) bool {
	if d.Function.Name == "" && !c.namedAgain || c.name == "" {
		return false
	}
	opens := d.Function.Arguments.Kind() == '{' || strings.HasPrefix(strings.TrimSpace(textOf(d.Function.Arguments)), "{")
	return cmp.Or(d.Function.Name, c.name) != c.name || opens && jsontext.Value(c.arguments).IsValid(lenient)
}

func (all calls) finish(names toolNames) (finished []model.Call) {
	for _, call := range all {
		id := call.id
		if id == "" || slices.ContainsFunc(finished, func(c model.Call) bool { return c.ID == id }) {
			id = "call_" + rand.Text()
		}
		arguments := cmp.Or(strings.TrimSpace(string(call.arguments)), noArguments)
		finished = append(finished, model.Call{ID: id, Name: names.real(call.name), Arguments: arguments})
	}
	return finished
}
