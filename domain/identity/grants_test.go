package identity_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

func TestAnErasureTakesOnlyEarlierNamesHoweverTheEventsAreGrouped(t *testing.T) {
	erased, other := uuid.New(), uuid.New()
	before, after, untouched := identity.Target{UserRef: erased}, identity.Target{UserRef: erased, Tool: "book"}, identity.Target{UserRef: other}
	named := func(target identity.Target) *identity.Revoked {
		return &identity.Revoked{ID: uuid.New(), Target: target, Content: identity.Person{User: "patient"}}
	}
	events := []event.Event{
		named(before), named(untouched), &identity.Erasure{Type: identity.TypeErasureBegun, SubjectRef: other},
		&identity.Erasure{Type: identity.TypeErased, SubjectRef: erased}, named(after),
	}
	for cut := range len(events) + 1 {
		earlier := identity.Grants{}.Evolve(events[:cut]...)
		grants := earlier.Evolve(events[cut:]...)
		for target, want := range map[identity.Target]string{before: "", after: "patient", untouched: "patient"} {
			if got := grants.Revocation(target); got == nil || got.Content.User != want {
				t.Errorf("cut at %d: the revocation of %v is %+v, want one with the name %q", cut, target, got, want)
			}
		}
		if cut == 1 && (len(earlier.Revocations()) != 1 || earlier.Revocation(before).Content.User != "patient") {
			t.Error("the earlier value was changed")
		}
	}
}
