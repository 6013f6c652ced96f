package publication_test

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/publication"
)

func after(h publication.History, digests ...string) publication.History {
	for _, digest := range digests {
		h = h.Evolve(&publication.Published{Digests: publication.Digests{Catalog: digest}})
	}
	return h
}

func TestTheLastOnePublishedIsInForce(t *testing.T) {
	for name, c := range map[string]struct {
		published []string
		inForce   string
		hasA      bool
	}{
		"none":       {nil, "", false},
		"another":    {[]string{"b"}, "b", false},
		"superseded": {[]string{"a", "b"}, "b", true},
		"back again": {[]string{"a", "b", "a"}, "a", true},
	} {
		if h := after(nil, c.published...); h.InForce().Catalog != c.inForce || h.HasCatalog("a") != c.hasA || len(h) != len(c.published) {
			t.Errorf("%s: the history is %v", name, h)
		}
	}
}

func TestRivalsFromOneCachedHistoryDoNotDisturbEachOther(t *testing.T) {
	cached := slices.Grow(after(nil, "a"), 8)
	if winner, loser := after(cached, "b"), after(cached, "c"); winner.InForce().Catalog != "b" || loser.InForce().Catalog != "c" || cached.InForce().Catalog != "a" {
		t.Errorf("%v became %v and %v", cached, winner, loser)
	}
}

func TestTheDocumentAndItsKeysAreSealed(t *testing.T) {
	e := &publication.Published{Digests: publication.Digests{Catalog: "a", Skills: "b"}, Content: publication.Document{
		Skills:  map[string]string{"mercy/PRIVATE.md": "PRIVATE"},
		Catalog: []byte(`{"tools":"PRIVATE"}`), Keys: catalog.KeyHistory{{Tenant: "mercy", Tool: "book", Key: []string{"args.PRIVATE"}}},
	}}
	meta, content, err := event.Encode(e)
	if err != nil || bytes.Contains(meta, []byte("PRIVATE")) {
		t.Fatalf("it is stored in clear as %s, %v", meta, err)
	}
	if read, err := publication.Events.Decode(e.Name(), meta, content); err != nil || !reflect.DeepEqual(read, e) {
		t.Errorf("stored %+v, read %+v, %v", e, read, err)
	}
}
