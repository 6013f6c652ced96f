package localpg

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

const (
	folderMode  = 0o700
	systemCache = "/var/cache"
)

func signalIfOrphaned(attr *syscall.SysProcAttr, signal syscall.Signal) {
	attr.Pdeathsig = signal
}

// commandLines returns the command line of every visible process, by its id.
func commandLines() (map[int]string, error) {
	entries, err := os.ReadDir("/proc")
	lines := map[int]string{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if line, err := os.ReadFile("/proc/" + entry.Name() + "/cmdline"); err == nil {
			lines[pid] = strings.ReplaceAll(string(line), "\x00", " ")
		}
	}
	return lines, err
}
