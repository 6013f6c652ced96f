// Package localpg runs a private, durable Postgres as a child of this process.
//
// The folder given to Start holds:
//
//	data/         the cluster, and the socket if the path allows
//	data.init/    a cluster that initdb has not finished
//	postgres.log  the server's log, with the one before it in postgres.log.1
//	running.lock  locked for as long as any process of the cluster lives
package localpg

import (
	"context"
	"fmt"
)

// Start runs the cluster kept in dir, creating it if need be, and returns once
// it accepts connections. ctx bounds start-up only.
//
// The caller must have dir to itself: a server that an earlier Start left
// running there is taken for an orphan and ended.
func Start(ctx context.Context, dir string) (*Server, error) {
	server, err := start(ctx, dir, defaultSources())
	if err != nil {
		return nil, fmt.Errorf("start Postgres in %q: %w", dir, err)
	}
	return server, nil
}

func start(ctx context.Context, dir string, from sources) (*Server, error) {
	c, err := openCluster(dir)
	if err != nil {
		return nil, err
	}
	defer c.lock.Close()
	if err := c.claim(ctx); err != nil {
		return nil, err
	}
	major, err := c.majorVersion()
	if err != nil {
		return nil, err
	}
	bin, err := from.binaries(ctx, c.account, major)
	if err != nil {
		return nil, err
	}
	if major == anyVersion {
		if err := c.initialize(ctx, bin); err != nil {
			return nil, err
		}
	}
	return c.serve(ctx, bin)
}
