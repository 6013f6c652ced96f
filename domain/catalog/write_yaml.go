package catalog

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

const flowWidth = 80

var (
	// plainWord needs no quotes anywhere, and plainText none outside brackets.
	plainWord    = regexp.MustCompile(`^\pL[\pL\pN_./-]*$`)
	plainText    = regexp.MustCompile(`^([\pL$]|\d+(ms|[smh]))([\pL\pN_.,;/(){}$'=+，。-]|:[\pL\pN/$]| [\pL\pN($=+])*$`)
	reservedWord = regexp.MustCompile(`^(?i:true|false|null|y|yes|n|no|on|off)$`)
)

// Readable writes a published catalog as YAML that compiles to the same digest, with keys in the order of the
// documentation. A catalog that would not read back the same, as one too large once indented, stays JSON.
func Readable(published []byte) string {
	var file File
	if json.Unmarshal(published, &file) != nil {
		return string(published)
	}
	ordered, _ := json.Marshal(file, json.Deterministic(true)) // Without it, reading fails.
	root, err := readJSON(ordered)
	if err != nil {
		return string(published)
	}
	var text strings.Builder
	yamlMembers(&text, root, "", "")
	if again, err := read([]byte(text.String())); err != nil || !sameValue(root, again) {
		return string(published)
	}
	return text.String()
}

func sameValue(a, b *node) bool {
	first, badFirst := appendJSON(nil, position{node: a})
	second, badSecond := appendJSON(nil, position{node: b})
	return badFirst == nil && badSecond == nil && bytes.Equal(first, second)
}

// yamlMembers begins the first line with lead, which in a list holds the dash.
func yamlMembers(out *strings.Builder, n *node, lead, indent string) {
	for i, m := range n.members {
		if i > 0 && indent == "" {
			out.WriteString("\n")
		}
		out.WriteString(lead + yamlText(m.key) + ":")
		yamlValue(out, m.value, indent+"  ")
		lead = indent
	}
}

func yamlValue(out *strings.Builder, n *node, indent string) {
	switch {
	case n.kind == kindText:
		out.WriteString(" " + yamlBlock(n.text, indent) + "\n")
	case n.depth == 0 || len(n.items)+len(n.members) == 0 || n.depth == 1 && n.size < flowWidth && len(yamlFlow(n)) < flowWidth:
		out.WriteString(" " + yamlFlow(n) + "\n")
	case n.kind == kindMap:
		out.WriteString("\n")
		yamlMembers(out, n, indent, indent)
	default:
		out.WriteString("\n")
		yamlItems(out, n, indent)
	}
}

func yamlItems(out *strings.Builder, n *node, indent string) {
	for _, item := range n.items {
		if len(item.members) > 0 {
			yamlMembers(out, item, indent+"- ", indent+"  ")
		} else {
			out.WriteString(indent + "- " + yamlFlow(item) + "\n")
		}
	}
}

func yamlFlow(n *node) string {
	var parts []string
	for _, item := range n.items {
		parts = append(parts, yamlFlow(item))
	}
	for _, m := range n.members {
		parts = append(parts, yamlText(m.key)+": "+yamlFlow(m.value))
	}
	switch n.kind {
	case kindList:
		return "[" + strings.Join(parts, ", ") + "]"
	case kindMap:
		return "{" + strings.Join(parts, ", ") + "}"
	case kindText:
		return yamlText(n.text)
	case kindNull:
		return "null"
	default:
		return n.text
	}
}

func yamlText(text string) string {
	switch {
	case plainWord.MatchString(text) && !reservedWord.MatchString(text):
		return text
	case printable(text) && strings.ContainsAny(text, `"\`):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.Quote(text)
}

func yamlBlock(text, indent string) string {
	if plainText.MatchString(text) && !reservedWord.MatchString(text) {
		return text
	}
	body, ended := strings.CutSuffix(text, "\n")
	if !strings.Contains(body, "\n") || strings.TrimSpace(body) != body || strings.Contains(body, " \n") || !printable(strings.ReplaceAll(body, "\n", "")) {
		return yamlText(text)
	}
	var block strings.Builder
	if block.WriteString("|"); !ended {
		block.WriteString("-")
	}
	for line := range strings.SplitSeq(body, "\n") {
		block.WriteString(strings.TrimRight("\n"+indent+line, " "))
	}
	return block.String()
}

func printable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}
