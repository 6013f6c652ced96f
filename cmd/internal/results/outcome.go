package main

import "fmt"

// outcome is what became of a test or a case. What nothing is known of was not run.
type outcome int

const (
	notRun outcome = iota
	passed
	failed
)

func (o outcome) String() string { return [...]string{"**not run**", "passed", "**failed**"}[o] }

func worse(a, b outcome) outcome {
	switch {
	case a == failed || b == failed:
		return failed
	case a == notRun || b == notRun:
		return notRun
	default:
		return passed
	}
}

// tally counts each outcome.
type tally [failed + 1]int

func (t tally) String() string {
	return fmt.Sprintf("%d passed, %d failed, %d not run", t[passed], t[failed], t[notRun])
}
