package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

// microsPerTick follows from USER_HZ, which Linux fixes at 100.
const microsPerTick = 10_000

// cpu is user plus system time in microseconds. A figure is NaN where there is
// no Linux /proc to read it from.
type cpu struct {
	system, postgres, driver float64
}

func (b *bench) readCPU(in *instance) cpu {
	used := cpu{postgres: familyCPU(b.postgres.pid), driver: processCPU(os.Getpid())}
	for _, p := range in.processes {
		used.system += processCPU(p.pid())
	}
	return used
}

func (c cpu) since(earlier cpu) cpu {
	return cpu{c.system - earlier.system, c.postgres - earlier.postgres, c.driver - earlier.driver}
}

func (c cpu) per(n float64) cpu {
	return cpu{c.system / n, c.postgres / n, c.driver / n}
}

func processCPU(pid int) float64 {
	stat, ok := readStat(pid)
	if !ok {
		return math.NaN()
	}
	return stat.own
}

// familyCPU counts a process with its children, whether running or ended.
func familyCPU(pid int) float64 {
	parent, ok := readStat(pid)
	entries, err := os.ReadDir("/proc")
	if !ok || err != nil {
		return math.NaN()
	}
	total := parent.own + parent.reaped
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			if child, ok := readStat(id); ok && child.parent == pid {
				total += child.own
			}
		}
	}
	return total
}

// postmasterOf checks the name, since the id of a backend in a container means
// some other process here.
func postmasterOf(backendPID int) int {
	if stat, ok := readStat(backendPID); ok && (stat.name == "postgres" || stat.name == "postmaster") {
		return stat.parent
	}
	return 0
}

type procStat struct {
	name        string
	parent      int
	own, reaped float64 // microseconds
}

func readStat(pid int) (procStat, bool) {
	line, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return procStat{}, false
	}
	return parseStat(string(line))
}

// parseStat numbers the fields as proc(5) does. The second is a name in
// parentheses, which may itself hold spaces and parentheses.
func parseStat(line string) (procStat, bool) {
	open, end := strings.IndexByte(line, '('), strings.LastIndexByte(line, ')')
	fields := strings.Fields(line[end+1:])
	if open < 0 || end < open || len(fields) < 15 {
		return procStat{}, false
	}
	field := func(n int) float64 {
		value, _ := strconv.ParseFloat(fields[n-3], 64) // the kernel writes integers
		return value
	}
	return procStat{
		name:   line[open+1 : end],
		parent: int(field(4)),
		own:    (field(14) + field(15)) * microsPerTick,
		reaped: (field(16) + field(17)) * microsPerTick,
	}, true
}
