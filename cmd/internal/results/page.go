package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"text/template"
	"time"
)

//go:embed page.tmpl
var pageText string

var pageTemplate = template.Must(template.New("page").Parse(pageText))

// page takes nothing from what tests print, which may hold a machine's paths.
type page struct {
	stamp
	Date   string
	Suites []suite
	Groups []group
}

func render(folder fs.FS, cases string, tests []test) ([]byte, error) {
	var p page
	all := record{tests: map[test]outcome{}}
	for _, name := range suiteNames {
		s, err := readSuite(folder, name)
		if err != nil {
			return nil, fmt.Errorf("read what task %s left: %w", name, err)
		}
		p.Suites = append(p.Suites, s)
		for t, o := range s.tests {
			all.note(t, o)
		}
	}
	if err := p.identifyRun(); err != nil {
		return nil, err
	}
	p.Groups = judge(cases, tests, all.tests)
	var text bytes.Buffer
	err := pageTemplate.Execute(&text, p)
	return text.Bytes(), err
}

// identifyRun refuses suites that were left by different runs, since the page names one commit.
func (p *page) identifyRun() error {
	ran := slices.DeleteFunc(slices.Clone(p.Suites), func(s suite) bool { return !s.ran() })
	if len(ran) == 0 {
		return errors.New("no suite has left its results; run task results")
	}
	first := ran[0]
	for _, s := range ran {
		if !reflect.DeepEqual(s.stamp, first.stamp) {
			return fmt.Errorf("task %s and task %s ran on different commits or versions; run task results", first.Name, s.Name)
		}
	}
	p.stamp, p.Date = first.stamp, first.began.UTC().Format(time.DateOnly)
	return nil
}

// Tally counts the acceptance cases.
func (p page) Tally() (all tally) {
	for _, g := range p.Groups {
		for _, c := range g.Cases {
			all[c.Outcome()]++
		}
	}
	return all
}
