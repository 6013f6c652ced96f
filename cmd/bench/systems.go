package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// A system is one row of a report: the engine with a catalog, a peer or the floor.
type system struct {
	name  string
	level level
	// command runs the nth command to its end, and fails unless it succeeded.
	command func(c *client, token string, n int64) error
	// greet, if set, opens a subject's session.
	greet func(c *client, token string) error
	// sendsNothing means that its commands never reach the stub.
	sendsNothing bool
	// needsSecond gives each client a second connection, to the next node if there are several.
	needsSecond bool
	// mayRefuse counts a command that the system turns down, which otherwise ends the bench.
	mayRefuse bool
	// delay is how long the stub takes over a write.
	delay time.Duration

	// catalog is the engine's, and binary its executable unless that is the bench's own.
	catalog, binary string
	// natsNodes, unless it is 0, is how many nodes share an outside NATS server.
	natsNodes int
	// kept means that its store is the one in --data.
	kept bool

	// serve starts a system other than the engine, in a process of its own.
	serve func(context.Context, *pgxpool.Pool, childSpec) (backend, error)
	// module is a peer's Go module. The floor has none: it checks nothing, so it is no peer.
	module string
}

func (s system) isPeer() bool { return s.module != "" }

func engineSystem(l level) system { return systemNamed("countersign", l) }

func systemNamed(name string, l level) system {
	s := map[string]system{
		"countersign":        {catalog: bookCatalog(l, plainCall)},
		"countersign-mapped": {catalog: bookCatalog(l, mappedCall)},
		"river":              {serve: startRiver, module: "github.com/riverqueue/river"},
		"dbos":               {serve: startDBOS, module: "github.com/dbos-inc/dbos-transact-golang"},
		"floor":              {serve: startFloor},
	}[name]
	s.name, s.level, s.command = name, l, prepareAndConfirm
	if l == l1 {
		s.command = runAtOnce
	}
	return s
}
