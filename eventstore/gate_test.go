package eventstore_test

import (
	"github.com/countersign-engine/countersign/eventstore"
)

// shutGate stops the next commit at its insert: it has taken the log's lock and passed its checks.
// Lock timeouts are switched off, so that waiters keep their order however slow the machine is.
func (n node) shutGate() (openGate func()) {
	n.t.Helper()
	n.exec("alter function countersign.append set lock_timeout = 0")
	conn := connect(n.t, n.config.URL)
	execute(n.t, conn, "begin; lock table countersign.events in exclusive mode")
	return func() { execute(n.t, conn, "rollback") }
}

// awaitBlocked returns once that many backends wait for a lock.
func (n node) awaitBlocked(count int) {
	n.t.Helper()
	await(n.t, "blocked backends", func() bool {
		return count == value[int](n, `
			select count(*) from pg_stat_activity
			where datname = current_database() and cardinality(pg_blocking_pids(pid)) > 0`)
	})
}

// lineUp queues the appends in order, behind a commit of one event that stays in flight until openGate.
func (n node) lineUp(appends ...eventstore.Append) (openGate func() []error) {
	n.t.Helper()
	release := n.shutGate()
	first := n.begin(n.fresh())
	n.awaitBlocked(1)
	var waiting []<-chan error
	for i, a := range appends {
		waiting = append(waiting, n.begin(a))
		await(n.t, "a queued append", func() bool { return n.Queued() == i+1 })
	}
	return func() (results []error) {
		n.t.Helper()
		release()
		must(n.t, receive(n.t, first))
		for _, done := range waiting {
			results = append(results, receive(n.t, done))
		}
		return results
	}
}

// together lets the appends meet in the queue, and adds one event of its own to the log.
func (n node) together(appends ...eventstore.Append) []error {
	n.t.Helper()
	return n.lineUp(appends...)()
}
