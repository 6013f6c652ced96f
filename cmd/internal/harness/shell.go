package harness

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// ShellFunction returns a line of shell that makes countersign a command.
func ShellFunction(t testing.TB) string {
	self := strings.ReplaceAll(Must(os.Executable())(t), "'", `'\''`)
	return fmt.Sprintf("countersign() { %s=1 '%s' \"$@\"; }\n", asCommand, self)
}
