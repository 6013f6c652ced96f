package main

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
)

const unknownVersion = "of unknown version"

func (b *bench) versions(ctx context.Context, systems []system) []string {
	var versions []string
	for _, s := range systems {
		switch {
		case s.module != "":
			versions = append(versions, s.name+" "+moduleVersion(s.module))
		case s.serve == nil:
			binary, _ := b.engineBinary(ctx, s) // Starting the system reports the error.
			versions = append(versions, "countersign "+engineVersion(binary))
		}
	}
	return append(slices.Compact(versions), "Postgres "+b.postgres.version, runtime.Version())
}

func engineVersion(binary string) string {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return unknownVersion
	}
	return info.Main.Version + " built with " + info.GoVersion
}

func moduleVersion(path string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == path {
				return module.Version
			}
		}
	}
	return unknownVersion
}

func hardware() string {
	parts := []string{runtime.GOOS + "/" + runtime.GOARCH, fmt.Sprintf("%d cores", runtime.NumCPU())}
	if model := procValue("/proc/cpuinfo", "model name"); model != "" {
		parts = append(parts, model)
	}
	if kib := procKiB("/proc/meminfo", "MemTotal"); kib > 0 {
		parts = append(parts, fmt.Sprintf("%.0f GiB", kib/(1<<20)))
	}
	return strings.Join(parts, ", ")
}

func procKiB(path, key string) float64 {
	kib, err := strconv.ParseFloat(strings.TrimSuffix(procValue(path, key), " kB"), 64)
	if err != nil {
		return math.NaN()
	}
	return kib
}

// procValue is empty if the file or the key is missing.
func procValue(path, key string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
