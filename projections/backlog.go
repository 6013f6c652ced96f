package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
)

// CountUnsettled counts a tenant's commands that are in doubt or open. It may lag the log.
func (v *Views) CountUnsettled(ctx context.Context, tenant string) ([]contracts.StateCount, error) {
	const ofEachState walk = "tenant = $1 and state = s.state and state not in ('', 'SUCCEEDED')"
	return query(ctx, v, pgx.RowToStructByPos[contracts.StateCount], `
		select s.state, (select count(*) from `+ofEachState.rows()+` where type = 'command.prepared')
		from unnest('{UNKNOWN,PREPARED,CONFIRMED,EXECUTING}'::text[]) s (state)`, tenant)
}

// CountUnknown counts the commands in doubt, in every tenant. It may lag the log.
func (v *Views) CountUnknown(ctx context.Context) (int64, error) {
	counts, err := query(ctx, v, pgx.RowTo[int64], "select count(*) from countersign.activity where state = 'UNKNOWN'")
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

// SecondsBehind is the age of the oldest event that the tables have yet to take in.
func (v *Views) SecondsBehind(ctx context.Context) (seconds int64, err error) {
	err = v.store.Pool().QueryRow(ctx, `
		select coalesce((
			select extract(epoch from now() - at)::bigint from countersign.events
			where position = 1 + coalesce((select position from countersign.checkpoints where follower = $1), 0)), 0)`, Follower).Scan(&seconds)
	return max(seconds, 0), err
}
