package simulation

import (
	"time"

	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
)

const (
	turnLease    = 8 * time.Second
	attemptLease = 10 * time.Second
	// budget is in tokens, and has room for two reservations.
	budget = 250
)

var most = model.Usage{InputTokens: 60, OutputTokens: 40}

// keepAlive renews a lease for as long as this process has the work.
func (n *node) keepAlive(s *stream, lease time.Duration) {
	n.leased[s] = true
	var beat func()
	beat = n.resume(func() {
		if n.leased[s] && !s.due.IsZero() {
			if !n.troubled() {
				s.due = n.clock().Add(lease)
			}
			n.after(time.Second, beat)
		}
	})
	n.after(time.Second, beat)
}

// startTurn stands in for commands/turn: one model call, one delta and an end.
func (n *node) startTurn(s *stream) {
	n.do(func(u *unit) {
		if load[turn.Turn](u, s).State != turn.None {
			return
		}
		u.append(s, turn.Begin(turn.Started{By: user.Actor}, u.at.Add(turnLease)))
		u.then(func() {
			n.keepAlive(s, turnLease)
			n.callModel(func(ending string) { n.finish(s, ending) })
		})
	}, nil)
}

func (n *node) finish(s *stream, ending string) {
	n.addFrame(s, turn.Frame{Type: turn.TypeDelta}, func(added bool) {
		if n.leased[s] = added; added {
			n.addFrame(s, turn.Frame{Type: ending}, func(bool) { delete(n.leased, s) })
		}
	})
}

func (n *node) addFrame(s *stream, frame turn.Frame, next func(added bool)) {
	n.do(func(u *unit) {
		events, err := load[turn.Turn](u, s).Add(frame)
		u.append(s, events...)
		u.then(func() { next(err == nil) })
	}, func() { next(false) })
}

// callModel stands in for commands/gateway.
func (n *node) callModel(end func(ending string)) {
	s := open(n.world, usage.Kind, usage.New, usage.Attempt.Evolve)
	fail := func() { end(turn.TypeFailed) }
	n.do(func(u *unit) {
		if u.refused {
			u.then(fail)
			return
		}
		u.charge = most.Total()
		u.append(s, usage.Reserve(usage.Terms{}, most, u.at.Add(attemptLease)))
		u.then(func() {
			n.keepAlive(s, attemptLease)
			n.after(n.upTo(6*time.Second), n.resume(func() {
				delete(n.leased, s)
				n.settle(s, usage.Outcome{Usage: model.Usage{InputTokens: n.IntN(most.InputTokens), OutputTokens: n.IntN(most.OutputTokens)}})
				end(turn.TypeCompleted)
			}))
		})
	}, fail)
}

func (n *node) settle(s *stream, outcome usage.Outcome) {
	n.do(func(u *unit) {
		attempt := load[usage.Attempt](u, s)
		if called := attempt.Settle(outcome, usage.Dialogue{}); called != nil {
			u.charge = called.Usage.Total() - attempt.Open.Most.Total()
			u.append(s, called)
		}
	}, nil)
}
