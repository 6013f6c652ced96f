//go:build chaos

package chaos

import (
	"os"
	"syscall"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
)

// part is what a fault hits. A part has one fault at a time, and faults of different parts overlap.
type part string

const (
	aNode         part = "node"
	thePostgres   part = "Postgres"
	theBrokers    part = "NATS"
	theDownstream part = "downstream"
	aLink         part = "link"
)

// fault returns once its part works again. Its weight is its share of a schedule.
type fault struct {
	part   part
	name   string
	weight int
	inject func(*rig, blow)
}

// blow is one use of a fault.
type blow struct {
	fault
	// target picks one of three nodes or NATS servers, and choice anything else.
	target, choice int
	lasts          time.Duration
}

func (b blow) wait() { time.Sleep(b.lasts) }

var (
	points = []sabotage.Point{
		sabotage.BeforeConfirm, sabotage.AfterConfirm, sabotage.AfterPublish, sabotage.BeforeClaim,
		sabotage.BeforeSend, sabotage.AfterSend, sabotage.AfterRecord,
	}
	// commits are what a request to Postgres holds if it appends such an event.
	commits = []string{command.TypePrepared, command.TypeConfirmed, command.TypeClaimed, command.TypeSucceeded, usage.TypeReserved, turn.TypeDelta}
)

var everyFault = []fault{
	{aNode, "killed", 6, (*rig).killNode},
	{aNode, "killed at a crash point", 10, (*rig).crashNode},
	{aNode, "stopped gracefully", 4, (*rig).restartNode},
	{aNode, "frozen", 7, func(r *rig, b blow) { r.nodes[b.target].freeze(b.lasts) }},
	{aNode, "frozen past its leases", 2, func(r *rig, b blow) { r.nodes[b.target].freeze(r.timeout + 8*time.Second) }},
	{thePostgres, "killed", 3, (*rig).killPostgres},
	{thePostgres, "restarted", 2, (*rig).restartPostgres},
	{thePostgres, "frozen", 3, func(r *rig, b blow) { r.postgres.whileFrozen(func([]int) { b.wait() }) }},
	{thePostgres, "disk full", 3, func(r *rig, b blow) { defer r.fillDisk()(); b.wait() }},
	{theBrokers, "one server killed", 5, func(r *rig, b blow) { r.killBrokers(r.brokers[b.target:][:1], b.lasts) }},
	{theBrokers, "one server restarted", 2, (*rig).restartBroker},
	{theBrokers, "one server frozen", 4, func(r *rig, b blow) { r.brokers[b.target].freeze(b.lasts) }},
	{theBrokers, "all servers killed", 2, func(r *rig, b blow) { r.killBrokers(r.brokers, b.lasts) }},
	{theBrokers, "all servers wiped", 1, (*rig).wipeBrokers},
	{theBrokers, "every message repeated", 3, func(r *rig, b blow) { r.whileTampering(twice, b.wait) }},
	{theBrokers, "poison messages", 2, func(r *rig, b blow) { r.whileTampering(poisoned, b.wait) }},
	{theDownstream, "restarted", 4, (*rig).restartDownstream},
	{theDownstream, "frozen", 3, func(r *rig, b blow) { r.downstream.freeze(b.lasts) }},
	{theDownstream, "frozen past the deadline", 1, func(r *rig, b blow) { r.downstream.freeze(r.timeout + b.lasts) }},
	{aLink, "cut between a node and Postgres", 8, func(r *rig, b blow) { cut(b.lasts, r.nodes[b.target].toPostgres) }},
	{aLink, "cut between a node and NATS", 6, func(r *rig, b blow) { cut(b.lasts, r.nodes[b.target].toBrokers...) }},
	{aLink, "a commit's reply lost", 12, (*rig).loseReply},
}

func (r *rig) killNode(b blow) {
	r.nodes[b.target].Kill()
	r.died()
	b.wait()
	r.nodes[b.target].start()
}

func (r *rig) crashNode(b blow) {
	n := r.nodes[b.target]
	n.arm(points[b.choice%len(points)], syscall.SIGKILL)
	harness.Eventually(r.t, "a command has reached the crash point", n.sprung)
	r.killNode(b)
}

func (r *rig) restartNode(b blow) {
	if code := r.nodes[b.target].Stop(); code != 0 {
		r.t.Errorf("a node that was asked to stop exited with %d", code)
	}
	r.nodes[b.target].start()
}

func (r *rig) killPostgres(blow) {
	r.postgres.kill()
	r.postgres.start()
}

func (r *rig) restartPostgres(blow) {
	r.postgres.stop()
	r.postgres.start()
}

func (r *rig) killBrokers(brokers []*server, lasts time.Duration) {
	together(brokers, (*server).Kill)
	time.Sleep(lasts)
	together(brokers, (*server).start)
}

func (r *rig) restartBroker(b blow) {
	r.brokers[b.target].Stop()
	r.brokers[b.target].start()
}

func (r *rig) wipeBrokers(blow) {
	together(r.brokers, func(broker *server) {
		broker.Kill()
		harness.Check(r.t, os.RemoveAll(broker.data))
	})
	together(r.brokers, (*server).start)
}

func (r *rig) restartDownstream(b blow) {
	r.downstream.stop()
	b.wait()
	r.downstream.start()
}

func cut(lasts time.Duration, links ...*harness.Proxy) {
	together(links, (*harness.Proxy).Cut)
	time.Sleep(lasts)
	together(links, (*harness.Proxy).Restore)
}

// loseReply falls back on any append of a command, since turns stop once their budget is spent.
func (r *rig) loseReply(b blow) {
	link := r.nodes[b.target].toPostgres
	lost := link.LoseReplyTo(commits[b.choice%len(commits)])
	if b.wait(); !lost() {
		harness.Eventually(r.t, "a reply has been lost", link.LoseReplyTo(command.TypeSucceeded))
	}
}
