package main

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"
)

// event is a line of go test -json. It is about a package if it names no test, and about a build if it names neither.
type event struct {
	Time                  time.Time
	Action, Package, Test string
}

// endings are the actions that end a test or a package.
var endings = map[string]outcome{"pass": passed, "fail": failed, "skip": notRun}

// record is what one run of go test showed.
type record struct {
	began    time.Time
	tests    map[test]outcome
	packages map[string]outcome
}

func readRecord(events io.Reader) (record, error) {
	r := record{tests: map[test]outcome{}, packages: map[string]outcome{}}
	// unfinished holds the tests and subtests that have begun, and not ended.
	unfinished := map[test]bool{}
	for decoder := json.NewDecoder(events); ; {
		var e event
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return r, err
		}
		ending, ends := endings[e.Action]
		switch t := (test{e.Package, e.Test}); {
		case e.Action == "start":
			r.start(e)
		case e.Action == "run":
			unfinished[t] = true
		case ends && e.Test == "":
			r.packages[e.Package] = ending
		case ends:
			delete(unfinished, t)
			r.note(t, ending)
		}
	}
	for t := range unfinished {
		r.note(t, failed)
	}
	r.blameUnexplained()
	return r, nil
}

// start counts a package as failed until it ends otherwise.
func (r *record) start(e event) {
	r.packages[e.Package] = failed
	if r.began.IsZero() {
		r.began = e.Time
	}
}

// note gives a test the worst outcome of its subtests and repeats.
func (r *record) note(t test, o outcome) {
	t.Name, _, _ = strings.Cut(t.Name, "/")
	if before, ok := r.tests[t]; ok {
		o = worse(before, o)
	}
	r.tests[t] = o
}

// blameUnexplained fails every test of a package that failed while none of them did. Any of them may have left
// the goroutine that panicked, or whatever else TestMain found.
func (r *record) blameUnexplained() {
	explained := map[string]bool{}
	for t, o := range r.tests {
		explained[t.Package] = explained[t.Package] || o == failed
	}
	for t := range r.tests {
		if r.packages[t.Package] == failed && !explained[t.Package] {
			r.tests[t] = failed
		}
	}
}
