package console

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/contracts"
)

var (
	outlinePage  = newPage[outlineView]("ops.html", "catalog.html")
	versionsPage = newPage[versionsView]("ops.html", "catalog_versions.html")
	versionPage  = newPage[versionView]("ops.html", "catalog_version.html")

	riskWords = map[string]string{"L0": "reads", "L1": "reversible write", "L2": "confirmed write"}
)

type outlineView struct{ contracts.CatalogOutline }

func (outlineView) Risk(risk string) string { return risk + " · " + riskWords[risk] }

func (outlineView) Schema(tool contracts.ToolOutline) string {
	schema := jsontext.Value(tool.Input).Clone()
	_ = schema.Indent(jsontext.WithIndent("  ")) // It is shown as it is otherwise.
	return string(schema)
}

func (o Operations) outline(x *exchange) error {
	outline, err := o.Gate.Outline(x.Context(), x.caller)
	if err != nil {
		return err
	}
	return outlinePage.show(x, "Catalog", outlineView{outline})
}

type versionsView struct {
	Items []contracts.Publication
	Pager pager
}

func (o Operations) versions(x *exchange) error {
	list, err := o.Gate.Versions(x.Context(), x.caller, x.listPage())
	if err != nil {
		return err
	}
	return versionsPage.show(x, "Catalog versions", versionsView{list.Items, x.pager(list.NextCursor)})
}

type versionView struct {
	contracts.CatalogText
	InForce bool
	Diff    []diffLine
}

func (o Operations) version(x *exchange) error {
	number, _ := strconv.Atoi(x.PathValue("version")) // What is no number is no version.
	text, err := o.Gate.Version(x.Context(), x.caller, number)
	if err != nil {
		return err
	}
	latest, err := o.Gate.Versions(x.Context(), x.caller, contracts.Page{Limit: 1})
	if err != nil {
		return err
	}
	return versionPage.show(x, "Version "+strconv.Itoa(number), versionView{text, latest.Items[0].Version == number, diffLines(text.Changes)})
}

type diffLine struct{ Kind, Text string }

var diffKinds = map[byte]string{'+': "added", '-': "removed", '@': "hunk"}

// diffLines drops the header of a unified diff.
func diffLines(unified string) (lines []diffLine) {
	if _, hunks, changed := strings.Cut(unified, "\n@@"); changed {
		for line := range strings.Lines("@@" + hunks) {
			lines = append(lines, diffLine{diffKinds[line[0]], line})
		}
	}
	return lines
}
