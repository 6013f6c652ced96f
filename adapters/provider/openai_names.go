package provider

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-engine/countersign/domain/model"
)

// maxWireName is OpenAI's limit.
const maxWireName = 64

// toolNames gives a stand-in to each offered name that OpenAI would refuse, such as one with a dot.
type toolNames []alias

type alias struct{ real, wire string }

func nameTools(tools []model.Tool) (names toolNames) {
	taken := func(wire string) bool {
		return names.real(wire) != wire || slices.ContainsFunc(tools, func(t model.Tool) bool { return t.Name == wire })
	}
	for _, tool := range tools {
		plain := plainName(tool.Name)
		if plain == tool.Name {
			continue
		}
		wire := plain
		// Each other tool takes at most two names.
		for n := 2; taken(wire) && n < 2*len(tools)+2; n++ {
			suffix := "_" + strconv.Itoa(n)
			wire = plain[:min(len(plain), maxWireName-len(suffix))] + suffix
		}
		names = append(names, alias{tool.Name, wire})
	}
	return names
}

func plainName(name string) string {
	plain := strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, cmp.Or(name, "_"))
	return plain[:min(len(plain), maxWireName)]
}

// onWire also serves for a name that the model made up, which goes back to it with the refusal.
func (names toolNames) onWire(real string) string {
	if i := slices.IndexFunc(names, func(a alias) bool { return a.real == real }); i >= 0 {
		return names[i].wire
	}
	return plainName(real)
}

func (names toolNames) real(wire string) string {
	if i := slices.IndexFunc(names, func(a alias) bool { return a.wire == wire }); i >= 0 {
		return names[i].real
	}
	return wire
}
