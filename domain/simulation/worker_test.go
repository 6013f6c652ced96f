package simulation

import (
	"encoding/binary"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

var (
	unsent  = toolcall.Report{Delivery: toolcall.NotSent, Cause: toolcall.TooLate}
	silence = toolcall.Report{Delivery: toolcall.InDoubt, Cause: toolcall.TimedOut}
)

// A job stands in for the worker of commands/write, on one command.
type job struct {
	*node
	target *stream
	claim  uuid.UUID
	seen   command.Command
}

func (n *node) newJob(s *stream) *job {
	j := &job{node: n, target: s}
	binary.BigEndian.PutUint64(j.claim[:], n.Uint64())
	return j
}

func (w *world) offer(s *stream) {
	w.request("a hint", func(n *node) { n.newJob(s).take(nil) })
}

// decide sends if its commit turns out to hold the job's claim, and calls unclaimed if the command still waits.
func (j *job) decide(u *unit, unclaimed func(), intents ...command.Intent) {
	if j.seen, _ = u.decide(j.target, intents...); j.seen.ClaimedAs(j.claim) {
		u.then(j.send)
	} else if j.seen.State == command.Confirmed {
		u.then(unclaimed)
	}
}

func (j *job) take(check *command.Check) {
	j.do(func(u *unit) {
		intents := []command.Intent{command.Take{ClaimID: j.claim, Authority: u.authority(), Check: check}}
		if check != nil {
			intents = []command.Intent{check, intents[0]}
		}
		j.decide(u, j.check, intents...)
	}, j.abandon)
}

func (j *job) check() {
	report := pick(j.world, answer(200), answer(200), answer(200), answer(409), silence)
	j.after(j.latency(), j.resume(func() { j.take(&command.Check{Report: report, Outcome: toolcall.Judge(report)}) }))
}

func (j *job) abandon() {
	if j.seen.ClaimedAs(j.claim) {
		j.record(unsent)
	}
}

func (j *job) send() {
	if j.clock().After(j.seen.Claim.SendBy) && j.planted != noSendBy {
		j.record(unsent)
		return
	}
	deadline, waiting := j.clock().Add(timeout), true
	hear := func(report toolcall.Report) func() {
		return j.resume(func() {
			if waiting {
				waiting = false
				j.record(report)
			}
		})
	}
	arrive := func() { j.post("a write's answer", hear(j.write(j.target, deadline))) }
	j.say(j.name, "sends %v, with the deadline %v", j.target, deadline.Sub(epoch))
	// No write is repeated on its way: that is a stated limit of sending at most once.
	if j.postOnce("a write", arrive); j.planted == proxyRetries && j.troubled() {
		j.after(j.latency(), arrive)
	}
	j.after(timeout, hear(silence))
	if j.troubled() {
		j.suffer()
	}
}

func (j *job) record(report toolcall.Report) {
	outcome := toolcall.Judge(report)
	if report.Delivery == toolcall.InDoubt && j.planted == silenceFails {
		outcome.Verdict = toolcall.Failed
	} else if report.Delivery == toolcall.InDoubt && j.planted == silenceSucceeds {
		outcome.Verdict = toolcall.Succeeded
	}
	j.do(func(u *unit) { u.decide(j.target, command.Record{ClaimID: j.claim, Report: report, Outcome: outcome}) }, func() { j.record(report) })
}

func (n *node) attendCommand(s *stream) {
	if n.planted == noSecondHint && latest[command.Command](s).State == command.Confirmed {
		s.due = time.Time{}
		return
	}
	n.do(func(u *unit) {
		if c, _ := u.decide(s); c.State == command.Confirmed {
			u.then(func() { n.offer(s) })
		} else if c.AwaitsStatus() {
			u.then(func() { n.inquire(s) })
		}
	}, nil)
}

func (n *node) inquire(s *stream) {
	tool := n.tool(s.tool)
	if tool.Status == nil {
		return
	}
	intent := command.Settle{Tool: tool, Asked: n.clock()}
	hear := n.resume(func() { n.update(s, intent) })
	n.postOnce("a status call", func() {
		intent.Outcome.Verdict = toolcall.Absent
		if s.landed() {
			intent.Outcome.Verdict = toolcall.Succeeded
		}
		intent.Report = answer(200)
		n.say("downstream", "tells %s of %v: %s", n.name, s, intent.Outcome.Verdict)
		n.post("a status answer", hear)
	})
}
