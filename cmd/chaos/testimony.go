//go:build chaos

package chaos

import (
	"sync"

	"github.com/countersign-engine/countersign/contracts"
)

// deed is a write that one errand wants.
type deed struct{ tool, ref string }

// transcript is the frames that a user received for a turn, over any number of connections.
type transcript struct {
	token  string
	frames []contracts.Frame
}

// testimony is what clients consented to, and what they were told.
type testimony struct {
	mu sync.Mutex
	// consents holds the user who asked for each deed. It is noted before the request leaves.
	consents map[deed]string
	states   map[string][]contracts.State
	turns    map[string]transcript
	// others are the ids of conversations and revocations.
	others []string
	// tally counts errands and notable answers by name.
	tally map[string]int
	// complaints are answers that no fault excuses, and requests that no node would answer.
	complaints []string
}

func newTestimony() *testimony {
	return &testimony{
		consents: map[deed]string{}, states: map[string][]contracts.State{}, turns: map[string]transcript{}, tally: map[string]int{},
	}
}

func (t *testimony) note(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

func (t *testimony) consent(user, tool, ref string) {
	t.note(func() { t.consents[deed{tool, ref}] = user })
}

func (t *testimony) state(command string, state contracts.State) {
	if command != "" && state != "" {
		t.note(func() { t.states[command] = append(t.states[command], state) })
	}
}

func (t *testimony) created(id string) { t.note(func() { t.others = append(t.others, id) }) }

func (t *testimony) count(name string) { t.note(func() { t.tally[name]++ }) }

func (t *testimony) counted(name string) (count int) {
	t.note(func() { count = t.tally[name] })
	return count
}

func (t *testimony) complain(err error) {
	t.note(func() { t.complaints = append(t.complaints, err.Error()) })
}

func (t *testimony) commands() (known int) {
	t.note(func() { known = len(t.states) })
	return known
}
