package console

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
)

var (
	securityPage = newPage[securityView]("ops.html", "ops_security.html")

	securityKinds = []securityKind{
		{"security.denied", "Access denied", "failed"}, {"security.trespassed", "Reached for another's data", "failed"},
		{"security.blocked", "Sensitive text blocked", "rejected"}, {"security.masked", "Sensitive text masked", ""},
		{"security.stopped", "Stopped by a content check", "rejected"}, {"security.revealed", "Content revealed", "running"},
		{"security.secret_unreadable", "Stored key unreadable", "failed"},
		{"access.revoked", "Access revoked", "rejected"}, {"access.reinstated", "Access reinstated", "good"},
		{identity.TypeErasureBegun, "Erasure begun", "running"}, {identity.TypeErased, "Erasure completed", "good"},
		{"legal_hold.placed", "Legal hold placed", "waiting"}, {"legal_hold.lifted", "Legal hold lifted", "good"},
	}
)

type securityKind struct{ Type, Name, Tone string }

type securityView struct {
	Kinds  []securityKind
	Chosen string
	Events []securityLine
	Pager  pager
}

type securityLine struct {
	securityKind
	At      time.Time
	TraceID string
	By      identity.Actor
	Facts   []labelled
}

func (o Operations) security(x *exchange) error {
	view := securityView{Kinds: securityKinds, Chosen: x.Form.Get("type")}
	list, err := o.Reports.SecurityEvents(x.Context(), x.caller, view.Chosen, x.listPage())
	if err != nil {
		return err
	}
	for _, e := range list.Items {
		view.Events = append(view.Events, securityLineOf(e))
	}
	view.Pager = x.pager(list.NextCursor)
	return securityPage.show(x, "Security events", view)
}

func securityLineOf(e contracts.SecurityEvent) securityLine {
	details := decoded[map[string]jsontext.Value](e.Details)
	line := securityLine{securityKind: securityKind{Name: e.Type}, At: e.At, TraceID: e.TraceID, By: decoded[identity.Actor](details["by"])}
	if i := slices.IndexFunc(securityKinds, func(k securityKind) bool { return k.Type == e.Type }); i >= 0 {
		line.securityKind = securityKinds[i]
	}
	delete(details, "by")
	for _, name := range slices.Sorted(maps.Keys(details)) {
		line.Facts = append(line.Facts, labelled{name, cmp.Or(decoded[string](details[name]), string(details[name]))})
	}
	return line
}
