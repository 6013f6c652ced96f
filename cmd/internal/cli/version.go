package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// stampedVersion is set by task dist. Any other build has the version that the go command gave its module.
var stampedVersion string

func version() string {
	var module string
	if build, ok := debug.ReadBuildInfo(); ok {
		module = build.Main.Version
	}
	return fmt.Sprintf("countersign %s %s/%s", cmp.Or(stampedVersion, module, "(devel)"), runtime.GOOS, runtime.GOARCH)
}
