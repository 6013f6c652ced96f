package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"
)

const module = "github.com/countersign-engine/countersign/"

// suiteNames are the tasks that leave NAME.stamp and NAME.json.
var suiteNames = []string{"test", "external", "faults"}

// suite is the last run of one task.
type suite struct {
	Name  string
	stamp stamp
	record
}

// readSuite returns a suite that has not run if the folder has no events of it.
func readSuite(folder fs.FS, name string) (s suite, err error) {
	s.Name = name
	events, err := fs.ReadFile(folder, name+".json")
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	if s.record, err = readRecord(bytes.NewReader(events)); err != nil {
		return s, err
	}
	stamped, err := fs.ReadFile(folder, name+".stamp")
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal(stamped, &s.stamp)
}

func (s suite) ran() bool { return len(s.packages) > 0 }

// Outcome is failed also for a package that did not build, and so ran no test.
func (s suite) Outcome() outcome {
	switch {
	case len(s.Failures()) > 0:
		return failed
	case s.Tally()[passed] == 0:
		return notRun
	default:
		return passed
	}
}

// Tally counts top-level tests.
func (s suite) Tally() (all tally) {
	for _, o := range s.tests {
		all[o]++
	}
	return all
}

// Failures names the packages and tests that failed.
func (s suite) Failures() (names []string) {
	for pkg, o := range s.packages {
		if o == failed {
			names = append(names, strings.TrimPrefix(pkg, module))
		}
	}
	for t, o := range s.tests {
		if o == failed {
			names = append(names, strings.TrimPrefix(t.Package, module)+" "+t.Name)
		}
	}
	slices.Sort(names)
	return names
}
