package localpg

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestLogIsBoundedAcrossRuns(t *testing.T) {
	dir := t.TempDir()
	for range 10 {
		log, err := openLog(filepath.Join(dir, "log"), dir)
		check(t, err)
		_, err = log.Write(bytes.Repeat([]byte("x"), logLimit/3))
		check(t, err)
		log.close()
	}
	files, err := os.ReadDir(dir)
	check(t, err)
	if len(files) != 2 {
		t.Fatalf("got %d files, want 2", len(files))
	}
	for _, file := range files {
		info, err := file.Info()
		check(t, err)
		if info.Size() == 0 || info.Size() > logLimit {
			t.Errorf("%s has %d bytes", file.Name(), info.Size())
		}
	}
}

func TestCauseIsTheFirstComplaint(t *testing.T) {
	for output, want := range map[string]string{
		"LOG:  starting\nPANIC:  disk full\nFATAL:  gave up\n":    "disk full",
		"initdb: error: no such user\ninitdb: hint: add one\n":    "no such user",
		"FATAL:  could not open " + inheritedFolder + "/a.conf\n": "could not open /cluster/a.conf",
		"starting\nmissing library\n":                             "missing library",
	} {
		if got := (&logFile{data: "/cluster", tail: []byte(output)}).cause(); got != want {
			t.Errorf("cause of %q = %q, want %q", output, got, want)
		}
	}
}
