package leaks

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) { os.Exit(m.Run() + 1) }

func TestABC12_Passes(t *testing.T) {}
