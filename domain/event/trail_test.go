package event_test

import (
	"slices"
	"testing"

	"github.com/countersign-engine/countersign/domain/event"
)

func TestATrailIsUnchangedByThoseThatGrowFromIt(t *testing.T) {
	t.Parallel()
	var empty event.Trail[string]
	shared := empty.With("a").With("b")
	left, right := shared.With("left"), shared.With("right")
	for _, c := range []struct {
		trail event.Trail[string]
		want  []string
		last  string
	}{
		{empty, nil, ""},
		{shared, []string{"a", "b"}, "b"},
		{left, []string{"a", "b", "left"}, "left"},
		{right, []string{"a", "b", "right"}, "right"},
	} {
		if c.trail.Len() != len(c.want) || c.trail.Last() != c.last {
			t.Errorf("%v has the length %d and ends with %q", c.want, c.trail.Len(), c.trail.Last())
		}
		for n := range len(c.want) + 2 {
			if got := c.trail.After(n); !slices.Equal(got, c.want[min(n, len(c.want)):]) {
				t.Errorf("%v after %d is %v", c.want, n, got)
			}
		}
		next := len(c.want)
		for number, value := range c.trail.Backward() {
			if number != next || value != c.want[number-1] {
				t.Errorf("%v gave %d %q in place of number %d", c.want, number, value, next)
			}
			next--
		}
		if next != 0 {
			t.Errorf("%v stopped before number %d", c.want, next)
		}
	}
}
