package snapshot_test

import (
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/domain/wording"
)

// TestMain fixes the seed, unless -rapid.seed gives another.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

const rooms = `
tools:
  - {name: find, tenant: inn, risk: L0, input: {properties: {day: {}, floor: {}, size: {}}}, call: &call {http: {url: "https://inn.example"}}}
  - {name: reserve, tenant: inn, risk: L2, call: *call}
providers: [{name: main, tenant: inn, kind: fastgpt, url: "https://models.example/v1"}]
agents:
  - name: desk
    tenant: inn
    provider: main
    tools: [find]
    tasks:
      - name: room
        search: find
        candidates: {items: result, id: item.id, label: 'language + "\n " + item.id', names: [item.id, item.nickname], limit: 4}
        loosen: [{drop: [day, floor]}, {when: has(criteria.size), set: '{"size": "b"}'}, {drop: [size], set: '{"size": criteria.day}'}]
        prepare: {tool: reserve, arguments: "{}"}
`

func rules(t *testing.T) *catalog.Task {
	t.Helper()
	compiled, err := catalog.Parse([]byte(rooms), func(string) (string, bool) { return "", false })
	if err != nil {
		t.Fatal(err)
	}
	agent, _ := compiled.Agent("inn", "desk")
	return agent.Tasks[0]
}

var letter = rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "f"})

func encode[T any](value T) []byte {
	text, _ := json.Marshal(value)
	return text
}

func TestAListKeepsTheToolsOrderAndEachIDOnce(t *testing.T) {
	t.Parallel()
	candidates := rules(t).Candidates
	rapid.Check(t, func(t *rapid.T) {
		items, distinct, beyond := []map[string]string{}, []string{}, 0
		for _, id := range rapid.SliceOfN(letter, 0, 12).Draw(t, "ids") {
			if items = append(items, map[string]string{"id": id}); len(distinct) == candidates.Limit {
				beyond++
			} else if !slices.Contains(distinct, id) {
				distinct = append(distinct, id)
			}
		}
		listing, err := snapshot.List(candidates, []byte("{}"), encode(items), wording.Chinese)
		if err != nil || len(listing.Candidates) != len(distinct) || listing.More != beyond {
			t.Fatalf("got %+v, %v from %v", listing, err, distinct)
		}
		for i, c := range listing.Candidates {
			if c.ID != distinct[i] || c.Label != "zh "+c.ID || !slices.Equal(c.Names, []string{c.ID}) {
				t.Fatalf("candidate %d is %+v, from %v", i, c, distinct)
			}
		}
	})
}

func TestAResultThatDoesNotFitIsNeverAnEmptyList(t *testing.T) {
	t.Parallel()
	for _, result := range []string{`null`, `{}`, `"none"`, `[{}]`, `[{"id":""}]`, `[{"id":7}]`} {
		if listing, err := snapshot.List(rules(t).Candidates, []byte("{}"), []byte(result), wording.English); err == nil {
			t.Errorf("%s gave %+v", result, listing)
		}
	}
}

func TestLooseningNamesExactlyWhatItChanged(t *testing.T) {
	t.Parallel()
	steps, names := rules(t).Loosen, []string{"day", "floor", "size"}
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.MapOf(rapid.SampledFrom(names), letter).Draw(t, "criteria")
		loosened, relaxed := snapshot.Loosen(steps[rapid.IntRange(0, len(steps)-1).Draw(t, "step")], encode(before))
		after := maps.Clone(before)
		if loosened != nil {
			clear(after)
			if err := json.Unmarshal(loosened, &after); err != nil {
				t.Fatal(err)
			}
		}
		if changed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return before[name] == after[name] }); !slices.Equal(relaxed, changed) {
			t.Fatalf("%v became %v, which is called %v", before, after, relaxed)
		}
	})
}

func TestOnlyTheCurrentFreshListCanBePickedFrom(t *testing.T) {
	t.Parallel()
	expiry := time.Unix(1000, 0)
	s := snapshot.New(event.Origin{ID: uuid.UUID{1}}).Evolve(&snapshot.Taken{
		Version: 2, ExpiresAt: expiry, Content: snapshot.Listing{Candidates: []snapshot.Candidate{{ID: "c"}, {ID: "a"}, {ID: "b"}}},
	})
	rapid.Check(t, func(t *rapid.T) {
		id, seen, late := letter.Draw(t, "id"), rapid.SampledFrom([]int{2, 2, 2, 0, 1, 3}).Draw(t, "seen"), rapid.IntRange(-2, 1).Draw(t, "late")
		current := uuid.UUID{rapid.SampledFrom([]byte{1, 1, 2}).Draw(t, "current")}
		var want error
		switch {
		case seen != s.Version || current != s.ID:
			want = snapshot.ErrSuperseded
		case late >= 0:
			want = snapshot.ErrExpired
		case id > "c":
			want = snapshot.ErrNoSuchCandidate
		}
		if got, err := s.Pick(id, seen, current, expiry.Add(time.Duration(late))); !errors.Is(err, want) || (got.ID == id) != (want == nil) {
			t.Fatalf("got %+v, %v; want %v", got, err, want)
		}
	})
}
