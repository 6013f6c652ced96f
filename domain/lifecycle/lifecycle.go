// Package lifecycle turns an aggregate's declared transitions into a read-only table and a diagram.
package lifecycle

import (
	"context"
	"errors"
	"fmt"

	"github.com/looplab/fsm"
)

// Transition says that an event of some type leads from any of some states to one state.
type Transition[S ~string] struct {
	Event string
	From  []S
	To    S
}

type edge[S ~string] struct {
	from  S
	event string
}

// Table is safe for concurrent use, which a machine of looplab/fsm is not.
type Table[S ~string] struct {
	next    map[edge[S]]S
	diagram string
}

// Declare runs the machine once along every edge. It panics on a declaration in which one edge hides another.
func Declare[S ~string](initial S, transitions ...Transition[S]) Table[S] {
	machine := fsm.NewFSM(string(initial), describe(transitions), nil)
	diagram, err := fsm.VisualizeWithType(machine, fsm.MermaidStateDiagram)
	if err != nil {
		panic(err)
	}
	table := Table[S]{next: map[edge[S]]S{}, diagram: diagram}
	for _, t := range transitions {
		for _, from := range t.From {
			machine.SetState(string(from))
			err := machine.Event(context.Background(), t.Event)
			if _, stayed := errors.AsType[fsm.NoTransitionError](err); err != nil && !stayed || !machine.Is(string(t.To)) {
				panic(fmt.Sprintf("%s does not lead from %s to %s: %v", t.Event, from, t.To, err))
			}
			table.next[edge[S]{from, t.Event}] = S(machine.Current())
		}
	}
	return table
}

func describe[S ~string](transitions []Transition[S]) (events fsm.Events) {
	for _, t := range transitions {
		described := fsm.EventDesc{Name: t.Event, Dst: string(t.To)}
		for _, from := range t.From {
			described.Src = append(described.Src, string(from))
		}
		events = append(events, described)
	}
	return events
}

// Next returns the state that the event leads to, if the lifecycle allows it.
func (t Table[S]) Next(from S, event string) (S, bool) {
	to, ok := t.next[edge[S]{from, event}]
	return to, ok
}

// Diagram draws the lifecycle in Mermaid.
func (t Table[S]) Diagram() string { return t.diagram }
