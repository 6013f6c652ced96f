package e2e

import (
	"crypto/rand"
	"net/http"
	"strconv"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func sysAt(n *harness.Node, device, user string) contracts.Client {
	return n.User(kioskSecret, contracts.TokenRequest{User: user, DeviceID: device})
}

func sysNextUser(t *testing.T, p sysPair, _ contracts.Client) error {
	_, err := p.other.As(kioskSecret).MintToken(t.Context(), contracts.TokenRequest{User: "next", DeviceID: "lobby"})
	return err
}

func sysSignOut(t *testing.T, p sysPair, user contracts.Client) error {
	return p.elsewhere(user).SignOut(t.Context())
}

// sysEndings are the ways in which a visit ends. Each is taken at the second node.
var sysEndings = map[string]struct {
	device string
	end    func(*testing.T, sysPair, contracts.Client) error
}{
	"signing out at a device": {"lobby", sysSignOut}, "signing out with no device": {"", sysSignOut}, "the next user": {"lobby", sysNextUser},
}

func TestSYS08_AnEndedVisitsTokenIsDeadAndItsCommandCannotBeConfirmed(t *testing.T) {
	t.Parallel()
	p := sysTwoNodes(t, sysCatalog)
	var dead []contracts.Client
	for name, ending := range sysEndings {
		patient := sysAt(p.Node, ending.device, name)
		prepared := prepare(t, patient, "book", sysBooking("s-1"))
		p.expectLive(t, patient)

		harness.Check(t, ending.end(t, p, patient))
		expectProblem(t, errorOf(tryConfirm(t, patient, prepared)), contracts.CodeUnauthenticated)
		expectState(t, current(t, p.As(operatorSecret), prepared), contracts.StateRejected)
		expectProblem(t, errorOf(tryConfirm(t, sysAt(p.Node, ending.device, "next"), prepared)), contracts.CodeForbidden)

		back := sysAt(p.Node, ending.device, name)
		if refusal := expectProblem(t, errorOf(tryConfirm(t, back, prepared)), contracts.CodeCommandNotPending); refusal.State != contracts.StateRejected {
			t.Errorf("%s: the refusal is %+v", name, refusal)
		}
		p.expectDead(t, patient)
		expectProblem(t, patient.SignOut(t.Context()), contracts.CodeUnauthenticated)
		p.expectLive(t, back)
		dead = append(dead, patient)
	}
	p.Kill()
	p.Node = p.config.Start(t)
	for _, patient := range dead {
		p.expectDead(t, patient)
	}
	p.expectWrites(t, "", 0)
}

func TestSYS08_TheSameUserRenewsATokenWithinOneVisit(t *testing.T) {
	t.Parallel()
	p := sysTwoNodes(t, sysCatalog)
	first := sysAt(p.Node, "lobby", "parent-1")
	prepared := prepare(t, first, "book", sysBooking("s-1"))
	renewed := sysAt(p.other, "lobby", "parent-1")
	forChild := p.User(kioskSecret, contracts.TokenRequest{User: "parent-1", Subject: "child-1", DeviceID: "lobby"})
	childs := prepare(t, forChild, "book", sysBooking("s-1"))
	p.expectLive(t, first)
	expectState(t, confirm(t, renewed, prepared), contracts.StateSucceeded)

	harness.Check(t, first.SignOut(t.Context()))
	p.expectDead(t, renewed)
	p.expectDead(t, forChild)
	expectState(t, current(t, p.As(operatorSecret), childs), contracts.StateRejected)
	p.expectWrites(t, "", 1)
}

func TestSYS08_AVisitsEndTouchesNoOtherVisitAndNothingConfirmed(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysCatalog)
	slow, release := harness.Held(harness.Answer(http.StatusOK, `{}`))
	defer release()
	s.downstream.On("/free", slow)
	leaving := []contracts.Client{sysAt(s.Node, "lobby", "patient-1"), s.patient("patient-1")}
	staying := []contracts.Client{
		sysAt(s.Node, "ward", "patient-1"), s.patient("patient-1"), s.User(sysAppSecret, contracts.TokenRequest{User: "patient-2", DeviceID: "lobby"}),
	}
	var waiting []contracts.Command
	for _, user := range staying {
		waiting = append(waiting, prepare(t, user, "book", sysBooking(rand.Text())))
	}
	s.User(foreignSecret, contracts.TokenRequest{User: "patient-3", DeviceID: "lobby"})
	expectProblem(t, errorOf(s.As(kioskSecret).MintToken(t.Context(), contracts.TokenRequest{User: "next", DeviceID: "ward", TTLSeconds: -1})), contracts.CodeInvalidArgument)
	expectProblem(t, s.As(kioskSecret).SignOut(t.Context()), contracts.CodeUserRequired)

	held := prepare(t, leaving[0], "hold", `{"slotId":"s-1"}`, contracts.WaitFor(0))
	for _, user := range leaving {
		harness.Check(t, user.SignOut(t.Context()))
	}
	release()
	awaitState(t, staying[0], held.CommandID, contracts.StateSucceeded)
	for i, user := range staying {
		expectState(t, confirm(t, user, waiting[i]), contracts.StateSucceeded)
	}
}

func TestSYS08_AVisitsEndRacesAPrepareAndAConfirm(t *testing.T) {
	t.Parallel()
	p := sysTwoNodes(t, sysCatalog)
	operator, writes := p.As(operatorSecret), 0
	for name, ending := range sysEndings {
		for round := range 12 {
			user := name + strconv.Itoa(round)
			patient := sysAt(p.Node, ending.device, user)
			// Every other round, the confirm comes from the same user's other visit.
			confirming := []contracts.Client{patient, sysAt(p.Node, "phone", user)}[round%2]
			early := prepare(t, patient, "book", sysBooking("s-1"))
			var (
				late                                contracts.Command
				notEnded, notPrepared, notConfirmed error
			)
			racers := []func(){
				func() { late, notPrepared = patient.Prepare(t.Context(), "key-1", request("book", sysBooking("s-2"))) },
				func() { notEnded = ending.end(t, p, patient) },
				func() { _, notConfirmed = tryConfirm(t, confirming, early) },
			}
			together(len(racers), func(i int) { racers[i]() })
			harness.Check(t, notEnded)
			if !hasCode(notPrepared, contracts.CodeUnauthenticated) {
				harness.Check(t, notPrepared)
				expectState(t, current(t, operator, late), contracts.StateRejected)
			}
			if hasCode(notConfirmed, contracts.CodeUnauthenticated) || hasCode(notConfirmed, contracts.CodeCommandNotPending) {
				expectState(t, current(t, operator, early), contracts.StateRejected)
			} else {
				harness.Check(t, notConfirmed)
				awaitState(t, operator, early.CommandID, contracts.StateSucceeded)
				sysExpectConfirmedInTheVisit(t, operator, early)
				writes++
			}
			p.expectWrites(t, "", writes)
		}
	}
}

// sysExpectConfirmedInTheVisit finds, by the log's own order, that the command's visit had not ended yet.
func sysExpectConfirmedInTheVisit(t *testing.T, operator contracts.Client, c contracts.Command) {
	t.Helper()
	steps := func(trace string) []contracts.Step {
		return harness.Must(operator.Trace(t.Context(), trace, ""))(t).Steps
	}
	own := steps(c.TraceID)
	var ended int64
	for _, trace := range harness.Must(operator.Traces(t.Context(), contracts.TraceFilter{From: c.CreatedAt}, contracts.Page{}))(t).Items {
		if trace.Type == "visit.ended" {
			ended = steps(trace.TraceID)[0].Position
		}
	}
	if own[1].Type != "command.confirmed" || own[1].Position > ended {
		t.Errorf("the visit ended at %d, and the command has %s at %d", ended, own[1].Type, own[1].Position)
	}
}

func TestSYS08_OfUsersWhoSignInAtOnceOnlyOneKeepsTheDevice(t *testing.T) {
	t.Parallel()
	p := sysTwoNodes(t, sysCatalog)
	var (
		tokens [10]contracts.Token
		faults [10]error
		live   int
	)
	together(len(tokens), func(i int) {
		kiosk, arrival := p.everywhere(p.As(kioskSecret))[i%2], contracts.TokenRequest{User: strconv.Itoa(i), DeviceID: "lobby"}
		tokens[i], faults[i] = kiosk.MintToken(t.Context(), arrival)
	})
	for i, token := range tokens {
		harness.Check(t, faults[i])
		if _, err := p.As(token.Token).Tools(t.Context()); !hasCode(err, contracts.CodeUnauthenticated) {
			harness.Check(t, err)
			live++
		}
	}
	if live != 1 {
		t.Errorf("%d users are at the device", live)
	}
}
