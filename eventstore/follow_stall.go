package eventstore

import (
	"context"
	"time"
)

// evictFollowerSQL covers what the transaction's own timeout does not: a node that froze within a statement.
const evictFollowerSQL = `
	select pg_terminate_backend(a.pid) from countersign.checkpoints c join pg_stat_activity a on a.backend_xid = c.xmax
	where c.follower = $1 and a.wait_event_type = 'Client' and a.query_start < clock_timestamp() - interval '5 seconds'`

// evictStalledFollower keeps a frozen node from holding the follower's checkpoint, until stop is called.
func (s *Store) evictStalledFollower(ctx context.Context, follower string) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		tick := time.Tick(followPoll)
		for sleep(ctx, tick); ctx.Err() == nil; sleep(ctx, tick) {
			// Cancelling a statement would cost its connection.
			asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
			if ended, _ := s.pool.Exec(asking, evictFollowerSQL, follower); ended.RowsAffected() > 0 {
				s.logger.Warn("ended the connection of a node that had stalled while following the log", "follower", follower)
			}
			cancel()
		}
	}()
	return stop
}
