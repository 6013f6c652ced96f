package localpg

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

const (
	// Without /proc, another account must be able to pass through our folders.
	folderMode  = 0o711
	systemCache = "/Library/Caches"
)

// macOS has no such signal, so an orphan lives until the next Start ends it.
func signalIfOrphaned(*syscall.SysProcAttr, syscall.Signal) {}

// commandLines returns the command line of every visible process, by its id.
func commandLines() (map[int]string, error) {
	listing, err := exec.Command("/bin/ps", "-axww", "-o", "pid=", "-o", "command=").Output()
	lines := map[int]string{}
	for row := range strings.Lines(string(listing)) {
		id, line, _ := strings.Cut(strings.TrimSpace(row), " ")
		if pid, err := strconv.Atoi(id); err == nil {
			lines[pid] = strings.TrimSpace(line)
		}
	}
	return lines, err
}
