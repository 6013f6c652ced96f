package importer

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/catalog"
)

const (
	longestName = 64
	// maxRemovals bounds how often one schema is compiled.
	maxRemovals = 200
)

var (
	notInAName = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
	// annotations admit no value that would otherwise be refused, so a catalog can do without those that it does not know.
	annotations = []string{"$schema", "$id", "format", "example", "discriminator"}
)

// An offer is a tool as its server describes it. Its annotations are never read.
type offer struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Input       jsontext.Value `json:"inputSchema"`
}

type drafter struct {
	Server
	text  strings.Builder
	notes []string
	// names are those given in the catalog, and offered those at the server.
	names, offered map[string]bool
	// clashes counts how often a name was found taken.
	clashes map[string]int
}

func newDrafter(server Server) *drafter {
	d := &drafter{Server: server, names: map[string]bool{}, offered: map[string]bool{}, clashes: map[string]int{}}
	d.text.WriteString(preface + server.head())
	return d
}

func (d *drafter) add(index int, listed jsontext.Value) {
	var o offer
	if json.Unmarshal(listed, &o, jsontext.AllowInvalidUTF8(true)) != nil || o.Name == "" {
		d.notes = append(d.notes, fmt.Sprintf("tool number %d is left out: it has no name, or its name or description is not text", index+1))
	} else if err := d.draft(o); err != nil {
		d.notef(o, "is left out: %.300s", err)
	}
}

func (d *drafter) notef(o offer, format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf("%.130q ", o.Name)+fmt.Sprintf(format, args...))
}

func (d *drafter) draft(o offer) error {
	if d.offered[o.Name] {
		return errors.New("the server lists that name twice")
	}
	d.offered[o.Name] = true
	input, err := adapt(o.Input)
	if err != nil {
		return fmt.Errorf("inputSchema: %w", err)
	}
	name := d.freeName(o.Name)
	entry := d.entry(catalog.L2, name, o, block(input.tree, "      "))
	if err := d.verify(entry, o, input.Schema); err != nil {
		return err
	}
	d.names[name] = true
	d.text.WriteString(entry)
	if name != o.Name {
		d.notef(o, "is drafted as %s", name)
	}
	if len(input.removed) > 0 {
		d.notef(o, "is drafted without %.300s, which a catalog does not take", strings.Join(input.removed, ", "))
	}
	return nil
}

// verify reads the entry back, so that nothing in it can mean more than the server's text did.
func (d *drafter) verify(entry string, o offer, input *arguments.Schema) error {
	if d.text.Len()+len(entry) > catalog.MaxSize {
		return errors.New("the catalog would be too large")
	}
	parsed, err := d.parse(d.head() + entry)
	if err != nil {
		return err
	}
	if tool := parsed.Tools()[0]; tool.Description != o.Description || tool.Call.MCP.Tool != o.Name || !bytes.Equal(tool.Input.JSON(), input.JSON()) {
		return errors.New("it would not be read back from YAML unchanged")
	}
	return nil
}

func (d *drafter) freeName(offered string) string {
	base := notInAName.ReplaceAllString(offered, "_")
	if base = base[:min(len(base), longestName)]; strings.Trim(base, "_.") == "" {
		base = "tool"
	}
	name := base
	for d.names[name] {
		d.clashes[base]++
		suffix := "_" + strconv.Itoa(d.clashes[base]+1)
		name = base[:min(len(base), longestName-len(suffix))] + suffix
	}
	return name
}

// adapted is a schema without the annotations that a catalog refuses.
type adapted struct {
	*arguments.Schema
	tree    any
	removed []string
}

func adapt(raw jsontext.Value) (a adapted, err error) {
	if raw == nil {
		return a, errors.New("is missing")
	}
	// A catalog reads an empty schema in this way.
	if raw, err = arguments.Canonical(raw); string(raw) == "{}" {
		raw = jsontext.Value(`{"type":"object"}`)
	}
	if err == nil {
		a.tree, err = arguments.Decode(raw)
	}
	for removals := 0; err == nil; removals++ {
		a.Schema, err = arguments.CompileSchema(raw)
		fault, refused := errors.AsType[*arguments.SchemaError](err)
		if !refused || removals == maxRemovals || !removeAnnotation(a.tree, fault.Path) {
			break
		}
		// Most servers name a dialect, and any keyword that 2020-12 lacks is refused by itself.
		if path := strings.Join(fault.Path, "."); path != "$schema" {
			a.removed = append(a.removed, path)
		}
		raw, err = stdjson.Marshal(a.tree)
	}
	return a, err
}

// removeAnnotation removes what the path leads to, if that is an annotation and not a property of the same name.
func removeAnnotation(tree any, path []string) bool {
	last := len(path) - 1
	if last < 0 || !slices.Contains(annotations, path[last]) || last > 0 && path[last-1] == "properties" {
		return false
	}
	for _, step := range path[:last] {
		if items, isList := tree.([]any); isList {
			index, _ := strconv.Atoi(step) // The path was found in this tree.
			tree = items[index]
		} else {
			members, _ := tree.(map[string]any)
			tree = members[step]
		}
	}
	members, _ := tree.(map[string]any)
	_, found := members[path[last]]
	delete(members, path[last])
	return found
}
