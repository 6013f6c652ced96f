package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	for name, generate := range generated {
		present, err := os.ReadFile(filepath.Join("../../..", name))
		if err != nil {
			t.Fatal(err)
		}
		if fresh, err := generate(present); err != nil || !bytes.Equal(fresh, present) {
			t.Errorf("%s is stale; run go generate ./... (error: %v)", name, err)
		}
	}
}
