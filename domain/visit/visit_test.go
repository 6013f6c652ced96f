package visit_test

import (
	"reflect"
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/visit"
)

var (
	alice = identity.Actor{Client: "kiosk", Device: "lobby", UserRef: uuid.UUID{0xa}}
	bob   = identity.Actor{Client: "kiosk", Device: "lobby", UserRef: uuid.UUID{0xb}}

	first, second, fresh = uuid.UUID{1}, uuid.UUID{2}, uuid.UUID{3}

	aliceCame    = &visit.Began{ID: first, By: alice}
	aliceLeft    = &visit.Ended{ID: first, Cause: visit.SignedOut, By: alice}
	aliceGaveWay = &visit.Ended{ID: first, Cause: visit.NextUser, By: alice}
)

func TestArrive(t *testing.T) {
	elsewhere := alice
	elsewhere.Workspace = "another"
	for name, c := range map[string]struct {
		given  []event.Event
		who    identity.Actor
		visit  uuid.UUID
		events []event.Event
	}{
		"a new device":      {nil, alice, fresh, []event.Event{&visit.Began{ID: fresh, By: alice}}},
		"the same user":     {[]event.Event{aliceCame}, alice, first, nil},
		"another workspace": {[]event.Event{aliceCame}, elsewhere, first, nil},
		"the next user":     {[]event.Event{aliceCame}, bob, fresh, []event.Event{aliceGaveWay, &visit.Began{ID: fresh, By: bob}}},
		"back again":        {[]event.Event{aliceCame, aliceLeft}, alice, fresh, []event.Event{&visit.Began{ID: fresh, By: alice}}},
	} {
		place := visit.Place{}.Evolve(c.given...)
		id, events := place.Arrive(fresh, c.who)
		if id != c.visit || !reflect.DeepEqual(events, c.events) || !place.Evolve(events...).Admits(id, c.who) {
			t.Errorf("%s: got the visit %s after %+v", name, id, events)
		}
	}
}

func TestAdmitsByTheLastEventAlone(t *testing.T) {
	roaming := identity.Actor{Client: "app", UserRef: alice.UserRef}
	for name, c := range map[string]struct {
		given []event.Event
		who   identity.Actor
		want  bool
	}{
		"never begun":           {nil, alice, false},
		"going on":              {[]event.Event{aliceCame}, alice, true},
		"signed out":            {[]event.Event{aliceCame, aliceLeft}, alice, false},
		"after the next user":   {[]event.Event{aliceCame, aliceGaveWay, &visit.Began{ID: second, By: bob}}, alice, false},
		"after coming back":     {[]event.Event{aliceCame, aliceLeft, &visit.Began{ID: second, By: alice}}, alice, false},
		"no device":             {nil, roaming, true},
		"no device, signed out": {[]event.Event{aliceLeft}, roaming, false},
	} {
		whole, last := visit.Place{}.Evolve(c.given...), visit.Place{}.Evolve(c.given[max(0, len(c.given)-1):]...)
		if whole.Admits(first, c.who) != c.want || last != whole {
			t.Errorf("%s: the place is %+v, and %+v from its last event", name, whole, last)
		}
	}
}

func TestEventsReadBackAsTheyWereStored(t *testing.T) {
	for _, e := range []event.Event{aliceCame, aliceLeft} {
		meta, content, err := event.Encode(e)
		if err != nil || content != nil {
			t.Fatalf("%+v has the content %s, %v", e, content, err)
		}
		if read, err := visit.Events.Decode(e.Name(), meta, nil); err != nil || !reflect.DeepEqual(read, e) {
			t.Errorf("stored %+v, read %+v, %v", e, read, err)
		}
	}
}
