package lifecycle_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/lifecycle"
)

type transition = lifecycle.Transition[string]

var door = lifecycle.Declare("shut",
	transition{Event: "open", From: []string{"shut"}, To: "ajar"},
	transition{Event: "knock", From: []string{"shut"}, To: "shut"},
	transition{Event: "break", From: []string{"shut", "ajar"}, To: "broken"},
)

func TestNext(t *testing.T) {
	for _, c := range []struct{ from, event, want string }{
		{"shut", "open", "ajar"},
		{"shut", "knock", "shut"},
		{"shut", "break", "broken"},
		{"ajar", "break", "broken"},
		{"ajar", "open", ""},
		{"shut", "paint", ""},
	} {
		if got, ok := door.Next(c.from, c.event); got != c.want || ok != (c.want != "") {
			t.Errorf("Next(%s, %s) = %q, %t; want %q", c.from, c.event, got, ok, c.want)
		}
	}
}

func TestDiagramDrawsEveryEdge(t *testing.T) {
	for _, edge := range []string{"[*] --> shut", "shut --> ajar: open", "shut --> broken: break", "ajar --> broken: break"} {
		if !strings.Contains(door.Diagram(), edge) {
			t.Errorf("no %q in\n%s", edge, door.Diagram())
		}
	}
}

func TestAnEdgeThatHidesAnotherPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("the declaration was accepted")
		}
	}()
	lifecycle.Declare("shut",
		transition{Event: "push", From: []string{"shut"}, To: "ajar"},
		transition{Event: "push", From: []string{"shut"}, To: "broken"},
	)
}
