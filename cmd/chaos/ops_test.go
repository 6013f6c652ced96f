//go:build chaos

package chaos

import (
	"errors"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
)

func TestOPS01_ANodeKilledAtEachPointSendsAtMostOnceShowsItsDoubtAndLosesNothing(t *testing.T) {
	t.Parallel()
	type outcome struct {
		events string
		writes int
	}
	// The claim of book is in the confirmation's commit, and checked goes through the queue. Once a message is
	// published, its worker races the kill.
	for tool, outcomes := range map[string]map[sabotage.Point]outcome{
		"book": {
			sabotage.BeforeConfirm: {"prepared expired", 0},
			sabotage.AfterConfirm:  {"prepared confirmed claimed doubted failed", 0},
			sabotage.AfterPublish:  {},
			sabotage.BeforeSend:    {"prepared confirmed claimed doubted failed", 0},
			sabotage.AfterSend:     {"prepared confirmed claimed doubted succeeded", 1},
			sabotage.AfterRecord:   {"prepared confirmed claimed succeeded", 1},
		},
		"checked": {
			sabotage.BeforeConfirm: {"prepared expired", 0},
			sabotage.AfterConfirm:  {"prepared confirmed checked claimed succeeded", 1},
			sabotage.AfterPublish:  {},
			sabotage.BeforeClaim:   {"prepared confirmed checked claimed succeeded", 1},
			sabotage.BeforeSend:    {"prepared confirmed checked claimed doubted failed", 0},
			sabotage.AfterSend:     {"prepared confirmed checked claimed doubted succeeded", 1},
			sabotage.AfterRecord:   {"prepared confirmed checked claimed succeeded", 1},
		},
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := gentle()
			p.nodes, p.fates, p.timeout = 1, []fate{accepted}, 4*time.Second
			r := newRig(t, p)
			user, ids := r.newUser("user", 0), map[sabotage.Point]string{}
			for point := range outcomes {
				o := user.newOrder()
				prepared := user.trap(tool, o, point, syscall.SIGKILL)
				r.killNode(blow{})
				if ids[point] = prepared.CommandID; point != sabotage.BeforeConfirm {
					user.confirm(prepared, o, contracts.WaitFor(0))
					r.awaitWorker(prepared.CommandID)
				}
			}
			r.verify(r.gather())
			for point, want := range outcomes {
				if want.events != "" {
					r.expect(ids[point], want.events, want.writes)
				}
			}
		})
	}
}

// awaitWorker waits until the node that came back has done what it will for a command, so that the next trap is
// not sprung by this one.
func (r *rig) awaitWorker(id string) {
	if claim := r.awaitEvent(id, command.TypeClaimed).find(command.TypeClaimed); claim.at.After(r.deaths[len(r.deaths)-1]) {
		r.awaitEvent(id, command.TypeSucceeded)
	}
}

func TestOPS02_AWorkerFrozenPastItsLeaseWritesAtMostOnceKeepsItsAnswerAndStallsNobody(t *testing.T) {
	t.Parallel()
	p := gentle()
	p.fates, p.timeout = []fate{accepted}, 4*time.Second
	r := newRig(t, p)
	first, second, other := r.newUser("first", 0), r.newUser("second", 1), r.newUser("other", 2)
	unsent := first.trap("book", first.newOrder(), sabotage.BeforeSend, syscall.SIGSTOP).CommandID
	landed := second.newOrder()
	sent := second.trap("blind", landed, sabotage.AfterSend, syscall.SIGSTOP).CommandID

	for _, tool := range slices.Repeat([]string{"book", "checked"}, 3) {
		r.awaitEvent(harness.Must(other.confirmHere(other.prepareHere(tool, other.newOrder())))(t).CommandID, command.TypeSucceeded)
	}
	r.awaitEvent(unsent, command.TypeFailed)
	r.awaitEvent(sent, command.TypeDoubted)
	second.node = other.node
	if _, err := second.confirmHere(second.prepareHere("blind", landed)); contracts.CodeOf(err) != contracts.CodeEquivalentCommandOpen {
		t.Errorf("the same write, while the first is in doubt, got %v", err)
	}

	together(r.nodes[:2], func(n *node) { n.Signal(syscall.SIGCONT) })
	r.awaitEvent(unsent, command.TypeAnsweredLate)
	r.awaitEvent(sent, command.TypeSucceeded)
	r.verify(r.gather())
	r.expect(unsent, "prepared confirmed claimed doubted failed answered_late", 0)
	r.expect(sent, "prepared confirmed claimed doubted succeeded", 1)
}

func TestOPS03_EachConfirmedCommandRunsOnceWhateverBecomesOfNATS(t *testing.T) {
	t.Parallel()
	p := patient()
	p.cluster = true
	r := newRig(t, p)
	r.underLoad(func() {
		r.whileTampering(twice, func() { r.advance(100) })
		r.whileTampering(poisoned, func() { r.advance(100) })
		together(r.brokers, (*server).Kill)
		r.advance(100)
		together(r.brokers, (*server).start)
		r.advance(100)
		r.wipeBrokers(blow{})
		r.advance(100)
	})
	r.expectAllSucceeded()
}

func TestOPS04_NothingAcknowledgedIsLostOrDoubledWhenPostgresRestartsUnderLoad(t *testing.T) {
	t.Parallel()
	p := gentle()
	p.ownPostgres = true
	r := newRig(t, p)
	r.underLoad(func() {
		for _, inject := range []func(blow){r.restartPostgres, r.killPostgres, r.killPostgres} {
			r.advance(100)
			inject(blow{})
		}
		r.advance(100)
	})
	r.verify(r.gather())
}

func TestOPS04_ACommitWhoseReplyIsLostCountsOnce(t *testing.T) {
	t.Parallel()
	p := patient()
	p.nodes = 1
	r := newRig(t, p)
	user := r.newUser("user", 0)
	for _, tool := range []string{"book", "checked"} {
		for _, kind := range []string{command.TypePrepared, command.TypeConfirmed, command.TypeClaimed, command.TypeSucceeded} {
			lost := r.nodes[0].toPostgres.LoseReplyTo(kind)
			booked := user.book(tool, user.newOrder())
			if r.awaitEvent(booked.CommandID, command.TypeSucceeded); !lost() {
				t.Errorf("no reply was lost for %s", kind)
			}
		}
	}
	r.expectAllSucceeded()
}

func TestOPS04_OnAFullDiskNothingIsAcknowledgedOrSentAndAnAnswerIsKept(t *testing.T) {
	t.Parallel()
	p := patient()
	p.nodes, p.fates = 1, []fate{accepted}
	r := newRig(t, p)
	user := r.newUser("user", 0)
	api, waiting := r.at(0, user.token), user.newOrder()
	answered := user.trap("book", user.newOrder(), sabotage.AfterSend, syscall.SIGSTOP).CommandID
	free := r.fillDisk()
	r.nodes[0].Signal(syscall.SIGCONT)

	err := harness.Execute(r.t, r.database, "insert into countersign.events select * from countersign.events limit 0")
	if raised, ok := errors.AsType[*pgconn.PgError](err); !ok || raised.Code != "53100" {
		t.Fatalf("a write gave %v, want SQLSTATE 53100", err)
	}
	for began := time.Now(); time.Since(began) < 2*time.Second; time.Sleep(100 * time.Millisecond) {
		if _, err := api.Prepare(t.Context(), waiting.Ref, contracts.PrepareRequest{Tool: "hold", Arguments: waiting.json()}); contracts.CodeOf(err) != contracts.CodeUnavailable {
			t.Fatalf("a command got %v", err)
		}
	}
	if r.readLog(); len(r.downstream.copyLedger()) != 1 {
		t.Error("a write was sent that could not be recorded")
	}
	r.expect(answered, "prepared confirmed claimed", 1)

	free()
	user.hold(waiting)
	r.expectAllSucceeded()
	if sent := len(r.downstream.copyLedger()); sent != 2 {
		t.Errorf("%d commands were sent, want 2", sent)
	}
}

func TestOPS05_RollingRestartsOfThreeNodesAndThreeNATSServersMakeNoUnknown(t *testing.T) {
	t.Parallel()
	p := patient()
	p.cluster = true
	r := newRig(t, p)
	r.underLoad(func() {
		for _, restart := range []func(blow){r.restartNode, r.restartBroker} {
			for target := range 3 {
				r.advance(50)
				restart(blow{target: target})
			}
		}
		r.advance(50)
	})
	r.expectAllSucceeded()
}

// One of the three is the only home of the hand-over stream.
func TestOPS05_ANodeStartsAndWorksWhileAnyOneNATSServerIsDown(t *testing.T) {
	t.Parallel()
	p := patient()
	p.nodes, p.cluster = 1, true
	r := newRig(t, p)
	r.underLoad(func() {
		for _, broker := range r.brokers {
			r.advance(20)
			broker.Kill()
			r.restartNode(blow{})
			r.advance(50)
			broker.start()
		}
	})
	r.expectAllSucceeded()
}
