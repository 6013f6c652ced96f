package main

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
)

//go:embed cases.txt
var casesText string

var caseID = regexp.MustCompile(`^[A-Z]{3,4}[0-9]{2}$`)

type group struct {
	Title string
	Cases []acceptanceCase
}

type acceptanceCase struct {
	ID, Title string
	Tests     []result
}

type result struct {
	Name    string
	Outcome outcome
}

// Passed tells the page which tests need no remark.
func (r result) Passed() bool { return r.Outcome == passed }

// judge gives each listed case the tests that carry its id, each with what became of it.
func judge(list string, tests []test, outcomes map[test]outcome) (groups []group) {
	behind := map[string][]result{}
	for _, t := range tests {
		for _, id := range t.cases() {
			behind[id] = append(behind[id], result{t.Name, outcomes[t]})
		}
	}
	for line := range strings.Lines(list) {
		switch id, title, _ := strings.Cut(strings.TrimSpace(line), " "); id {
		case "":
		case "#":
			groups = append(groups, group{Title: title})
		default:
			last := &groups[len(groups)-1]
			last.Cases = append(last.Cases, acceptanceCase{id, title, behind[id]})
		}
	}
	return groups
}

// cases returns the ids in a name such as TestREG14_REG15_ABookingWaits.
func (t test) cases() []string {
	words := strings.Split(strings.TrimPrefix(strings.TrimPrefix(t.Name, "Test"), "External"), "_")
	return slices.DeleteFunc(words, func(word string) bool { return !caseID.MatchString(word) })
}

// Outcome is passed only if the case has tests, and every one of them passed.
func (c acceptanceCase) Outcome() outcome {
	if len(c.Tests) == 0 {
		return notRun
	}
	worst := passed
	for _, t := range c.Tests {
		worst = worse(worst, t.Outcome)
	}
	return worst
}
