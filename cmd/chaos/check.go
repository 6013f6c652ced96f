//go:build chaos

package chaos

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/usage"
)

// rule is one guarantee. Its check describes each violation to found.
type rule struct {
	name  string
	check func(e *evidence, found reporter)
}

type reporter func(format string, args ...any)

var rules = []rule{
	{"Doubled writes", (*evidence).doubled},
	{"Writes without authority", (*evidence).unauthorised},
	{"Outcomes that the ledger contradicts", (*evidence).contradicted},
	{"Lost acknowledgements", (*evidence).lost},
	{"Broken streams", (*evidence).broken},
	{"Overspent budgets", (*evidence).overspent},
	{"Work left unsettled", (*evidence).unsettled},
}

// violations lists what each rule finds, by its name.
func (e *evidence) violations() map[string][]string {
	all := map[string][]string{}
	for _, r := range rules {
		r.check(e, func(format string, args ...any) { all[r.name] = append(all[r.name], fmt.Sprintf(format, args...)) })
	}
	return all
}

func (e *evidence) doubled(found reporter) {
	deeds, seats := map[deed]string{}, map[string]string{}
	for id, arrivals := range e.ledger {
		if len(arrivals) > 1 {
			found("%s was sent %d times", id, len(arrivals))
		}
		for _, a := range arrivals {
			if !a.applied {
				continue
			}
			if other := cmp.Or(deeds[deed{a.tool, a.Ref}], id); other != id {
				found("%s and %s both did what was asked for once", id, other)
			}
			if other := cmp.Or(seats[a.Seat], id); other != id && a.Seat != "" {
				found("%s and %s both took one seat", id, other)
			}
			deeds[deed{a.tool, a.Ref}], seats[a.Seat] = id, id
		}
	}
}

func (e *evidence) unauthorised(found reporter) {
	revoked := map[string]int64{}
	for _, event := range slices.Backward(e.log.entries) {
		if event.kind == "access.revoked" {
			revoked[event.Target.UserRef] = event.position
		}
	}
	for id, arrivals := range e.ledger {
		s, a := e.log.streams[id], arrivals[0]
		switch claim := s.find(command.TypeClaimed); {
		case e.told.consents[deed{a.tool, a.Ref}] != a.user || a.user == "":
			found("%s was sent for %q, who did not consent", id, a.user)
		case claim == nil || s.find(command.TypeConfirmed) == nil || s[0].Tool != a.tool:
			found("%s was sent with no confirmation and claim in the log", id)
		case cmp.Or(revoked[s[0].By.UserRef], math.MaxInt64) < claim.position:
			found("%s was claimed after its user was revoked", id)
		}
	}
}

// contradicted judges every outcome that the log has ever shown. By lost, those include all that clients were told.
func (e *evidence) contradicted(found reporter) {
	for id, s := range e.log.commands() {
		applied := slices.ContainsFunc(e.ledger[id], func(a arrival) bool { return a.applied })
		for _, event := range s {
			switch state := contracts.State(event.State); {
			case state == contracts.StateSucceeded && !applied:
				found("%s succeeded, and is not in the ledger", id)
			case applied && (state == contracts.StateFailed || state == contracts.StateRejected || state == contracts.StateExpired):
				found("%s is %s, and is in the ledger", id, state)
			}
		}
	}
}

func (e *evidence) lost(found reporter) {
	for id, states := range e.told.states {
		for _, state := range states {
			if !slices.ContainsFunc(e.log.streams[id], func(event *entry) bool { return event.State == string(state) }) {
				found("%s was acknowledged as %s, which the log never shows", id, state)
			}
		}
	}
	for id, seen := range e.told.turns {
		if len(seen.frames) > len(e.log.streams[id]) {
			found("turn %s sent frames that the log lacks", id)
		}
	}
	revocations := map[string]bool{}
	for _, event := range e.log.entries {
		revocations[event.RevocationID] = true
	}
	for _, id := range e.told.others {
		if e.log.streams[id] == nil && !revocations[id] {
			found("the log lacks the conversation or revocation %s", id)
		}
	}
	if missing := e.log.head() - int64(len(e.log.entries)); missing != 0 || e.chain != nil {
		found("the log lacks %d positions, and verifying it gave: %v", missing, e.chain)
	}
}

func (e *evidence) broken(found reporter) {
	same := func(a, b contracts.Frame) bool { return bytes.Equal(a.Data, b.Data) }
	for id, seen := range e.told.turns {
		last := seen.frames[len(seen.frames)-1]
		switch {
		case last.ID != len(seen.frames) || !last.Kind.Ends():
			found("turn %s has a gap: its reader got %d frames, up to %s with id %d", id, len(seen.frames), last.Kind, last.ID)
		case !slices.EqualFunc(seen.frames, e.replays[id], same):
			found("turn %s replays as other frames than its reader got", id)
		}
	}
	if e.facts != nil {
		found("%v", e.facts)
	}
}

// overspent adds up reservations and charges in the log's order, and compares the provider's own bill.
func (e *evidence) overspent(found reporter) {
	changes := map[int64]int{}
	for _, s := range e.log.streams {
		if reserved := s.find(usage.TypeReserved); reserved != nil {
			changes[reserved.position] = reserved.Most.Total()
			if called := s.find(usage.TypeCalled); called != nil {
				changes[called.position] = called.Usage.Total() - reserved.Most.Total()
			}
		}
	}
	var charged, peak int
	for _, position := range slices.Sorted(maps.Keys(changes)) {
		charged += changes[position]
		peak = max(peak, charged)
	}
	if peak > e.budget || e.billed > e.budget {
		found("of a budget of %d tokens, the log took %d and the provider billed %d", e.budget, peak, e.billed)
	}
}

func (e *evidence) unsettled(found reporter) {
	for id := range e.log.open {
		found("%s has not moved since %s", id, e.log.streams[id].latest().kind)
	}
	for id, s := range e.log.commands() {
		if (s.state() == contracts.StateUnknown) != e.queue[id] {
			found("%s is %s, and the operators' queue disagrees", id, s.state())
		}
	}
	for _, complaint := range e.told.complaints {
		found("a client got: %s", complaint)
	}
}
