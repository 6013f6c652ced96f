package importer

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Text is always written in Go's quotes. YAML reads their escapes alike, and they leave nothing for a terminal to obey.

var (
	plainKey = regexp.MustCompile(`^[A-Za-z$][A-Za-z0-9_-]*$`)
	notText  = regexp.MustCompile(`(?i)^(true|false|null|yes|no|on|off|y|n)$`)
)

// literal quotes text for a place where the catalog would fill in ${NAME}.
func literal(text string) string { return strconv.Quote(strings.ReplaceAll(text, "${", "$${")) }

func key(name string) string {
	if plainKey.MatchString(name) && !notText.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}

// block writes decoded JSON as what follows a key's colon: a mapping on indented lines, and anything else in line.
func block(value any, indent string) string {
	members, _ := value.(map[string]any)
	if len(members) == 0 {
		return " " + inline(value) + "\n"
	}
	var text strings.Builder
	text.WriteString("\n")
	for _, name := range slices.Sorted(maps.Keys(members)) {
		text.WriteString(indent + key(name) + ":" + block(members[name], indent+"  "))
	}
	return text.String()
}

func inline(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(value)
	case []any:
		for _, item := range value {
			parts = append(parts, inline(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, key(name)+": "+inline(value[name]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		return fmt.Sprint(value)
	}
}
