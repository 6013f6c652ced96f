package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryCaseHasATestAndEveryIDIsListed(t *testing.T) {
	tests, err := declaredTests("../../..")
	check(t, err)
	listed := map[string]bool{}
	for _, g := range judge(casesText, tests, nil) {
		for _, c := range g.Cases {
			if len(c.Tests) == 0 || listed[c.ID] || c.Title == "" {
				t.Errorf("%s must be listed once, with a title, and have a test", c.ID)
			}
			listed[c.ID] = true
		}
	}
	for _, declared := range tests {
		for _, id := range declared.cases() {
			if !listed[id] {
				t.Errorf("%s carries %s, which cases.txt lacks", declared.Name, id)
			}
		}
	}
}

// runSample runs testdata/sample as a module, whose tests end in every way that a test can.
func runSample(t *testing.T) (dir string, events []byte) {
	dir = t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/sample")))
	check(t, exec.Command("go", "-C", dir, "mod", "init", "sample").Run())
	events, _ = exec.Command("go", "-C", dir, "test", "-json", "-vet=off", "./...").Output() // It is meant to fail.
	return dir, events
}

func stamped(t *testing.T, commit string) *fstest.MapFile {
	text, err := json.Marshal(stamp{Commit: commit, Programs: []component{{"Go", "1.2.3"}}})
	check(t, err)
	return &fstest.MapFile{Data: text}
}

func TestOnlyWhatPassedIsShownAsPassed(t *testing.T) {
	dir, events := runSample(t)
	want := map[string]outcome{
		"ABC01 passes": passed, "ABC02 shares a passing test": passed, "ABC03 has one of two tests failing": failed,
		"ABC04 is skipped": notRun, "ABC05 has a skipped subtest": notRun, "ABC06 has a failed subtest": failed,
		"ABC07 has no test": notRun, "ABC08 has one of two tests in a suite that did not run": notRun,
		"ABC09 panics": failed, "ABC10 comes after a panic": notRun, "ABC11 has a goroutine that panics": failed,
		"ABC12 passes in a package that then fails": failed, "ABC13 does not compile": notRun,
		"ABC14 has a passing namesake in another package": failed,
	}
	tests, err := declaredTests(dir)
	check(t, err)
	list := "# All\n" + strings.Join(slices.Sorted(maps.Keys(want)), "\n")
	text, err := render(fstest.MapFS{"test.json": {Data: events}, "test.stamp": stamped(t, "c0ffee")}, list, tests)
	check(t, err)

	fragments := []string{
		"commit `c0ffee`", "| Go | 1.2.3 |", "Acceptance cases: 2 passed, 6 failed, 6 not run.",
		"| `task test` | **failed** |", "| `task external` | **not run** |", "- `sample/broken`\n", "- `sample/mixed TestABC03_Fails`\n",
		"| `TestABC01_ABC02_ABC03_ABC08_Passes`<br>`TestABC03_Fails` **failed** |",
	}
	for line, o := range want {
		fragments = append(fragments, "| "+strings.Replace(line, " ", " | ", 1)+" | "+o.String()+" |")
	}
	for _, fragment := range fragments {
		if !bytes.Contains(text, []byte(fragment)) {
			t.Errorf("the page lacks %q", fragment)
		}
	}
	if t.Failed() || bytes.Contains(text, []byte(dir)) || bytes.Contains(text, []byte("/home/somebody")) {
		t.Errorf("the page is wrong, or holds a path:\n%s", text)
	}
}

const passingRun = `{"Time":"2031-05-06T23:30:00-02:00","Action":"start","Package":"p"}
{"Action":"run","Package":"p","Test":"TestABC01_It"}
{"Action":"pass","Package":"p","Test":"TestABC01_It"}
{"Action":"pass","Package":"p"}
`

func renderOne(folder fstest.MapFS) (string, error) {
	text, err := render(folder, "# All\nABC01 It", []test{{"p", "TestABC01_It"}})
	return string(text), err
}

func TestARunThatWasCutShortNeverPasses(t *testing.T) {
	for length := range len(passingRun) + 1 {
		text, err := renderOne(fstest.MapFS{"faults.json": {Data: []byte(passingRun[:length])}, "faults.stamp": stamped(t, "a")})
		whole := length >= len(strings.TrimSpace(passingRun))
		if strings.Contains(text, "| passed |") != whole || whole && !strings.Contains(text, "2031-05-07") {
			t.Fatalf("the first %d bytes give %v and\n%s", length, err, text)
		}
	}
}

func TestSuitesOfDifferentRunsMakeNoPage(t *testing.T) {
	run := &fstest.MapFile{Data: []byte(passingRun)}
	for want, folder := range map[string]fstest.MapFS{
		"no suite has left":  {},
		"test.stamp":         {"test.json": run},
		"different commits ": {"test.json": run, "test.stamp": stamped(t, "a"), "faults.json": run, "faults.stamp": stamped(t, "b")},
	} {
		if _, err := renderOne(folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyTheNumberOfAVersionIsKept(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program")
	check(t, os.WriteFile(program, []byte("#!/bin/sh\necho \"$0\" | tr -d . >&2; echo version: server/1.22.1 built with 3.0 >&2"), 0o700))
	if got := programVersion(program, "-v"); got != "1.22.1" {
		t.Errorf("the version is %q", got)
	}
	if got := programVersion(program+"-missing", "-v"); got != absent {
		t.Errorf("a missing program has the version %q", got)
	}
}
