package catalog

import "fmt"

// Error is a fault in a catalog, worded on one line with its cause and its fix. It never holds a secret.
type Error struct {
	Line int
	// Path is a key such as tools[0].risk, or empty for a fault in the text itself.
	Path   string
	Reason string
}

func (e *Error) Error() string {
	if e.Path == "" {
		return fmt.Sprintf("line %d: %s", e.Line, e.Reason)
	}
	return fmt.Sprintf("line %d: %s: %s", e.Line, e.Path, e.Reason)
}

func errorAtLine(line int, format string, args ...any) *Error {
	return &Error{Line: line, Reason: fmt.Sprintf(format, args...)}
}
