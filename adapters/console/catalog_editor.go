package console

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/countersign-engine/countersign/contracts"
)

var editorPage = newPage[editorView]("ops.html", "catalog_editor.html")

type editorView struct {
	Draft contracts.CatalogRequest
	// From is the version whose text the editor has just been filled with.
	From, Against int
	// Recent begins with the version in force.
	Recent  []contracts.Publication
	Check   *contracts.CatalogCheck
	Diff    []diffLine
	Problem *contracts.Problem
}

func (v editorView) InForce() contracts.Publication { return v.Recent[0] }

// Missed lists the versions that came after the one that the draft is based on.
func (v editorView) Missed() []contracts.Publication {
	for i, p := range v.Recent {
		if p.Digest == v.Draft.BasedOn {
			return v.Recent[:i]
		}
	}
	return v.Recent[:1]
}

// FaultyLine is empty unless the fault names a line of the draft.
func (v editorView) FaultyLine() string {
	if lines := strings.Split(v.Draft.Source, "\n"); v.Check.Fault.Line > 0 && v.Check.Fault.Line <= len(lines) {
		return strings.TrimSpace(lines[v.Check.Fault.Line-1])
	}
	return ""
}

func (o Operations) editor(x *exchange) error {
	recent, err := o.Gate.Versions(x.Context(), x.caller, contracts.Page{})
	if err != nil {
		return err
	}
	from, _ := strconv.Atoi(x.Form.Get("from"))
	text, err := o.Gate.Version(x.Context(), x.caller, cmp.Or(from, recent.Items[0].Version))
	if err != nil {
		return err
	}
	draft := contracts.CatalogRequest{Source: text.Source, BasedOn: recent.Items[0].Digest}
	return editorPage.show(x, "Edit the catalog", editorView{Draft: draft, From: text.Version, Recent: recent.Items})
}

// submitDraft answers whatever goes wrong with the editor and the text in it, for as long as the caller is an admin.
func (o Operations) submitDraft(x *exchange) error {
	form := x.PostForm
	view := editorView{Draft: contracts.CatalogRequest{
		Source: strings.ReplaceAll(form.Get("source"), "\r\n", "\n"), BasedOn: cmp.Or(form.Get("merged"), form.Get("basedOn"), "none"),
	}}
	if form.Get("do") == "publish" {
		published, err := o.Gate.Publish(x.Context(), x.caller, view.Draft)
		if err == nil {
			return x.redirect("/console/catalog/versions/" + strconv.Itoa(published.Version))
		}
		view.Problem = x.explain(err)
	} else {
		view.Against, _ = strconv.Atoi(form.Get("against"))
	}
	recent, err := o.Gate.Versions(x.Context(), x.caller, contracts.Page{})
	if err != nil {
		return err
	}
	view.Recent = recent.Items
	if check, err := o.Gate.Check(x.Context(), x.caller, contracts.CatalogCheckRequest{Source: view.Draft.Source, Against: view.Against}); err != nil {
		view.Problem = x.explain(err)
	} else {
		view.Check, view.Diff = &check, diffLines(check.Changes)
	}
	return editorPage.show(x, "Edit the catalog", view)
}
