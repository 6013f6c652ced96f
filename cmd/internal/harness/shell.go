package harness

import (
	"os"
	"path/filepath"
	"testing"
)

// ShellEnv returns the variables that make countersign a command in a shell.
func ShellEnv(t testing.TB) []string {
	bin := t.TempDir()
	Check(t, os.Symlink(Must(os.Executable())(t), filepath.Join(bin, "countersign")))
	return []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"), asCommand + "=1"}
}
