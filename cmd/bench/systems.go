package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
)

var systems = []system{countersignSystem, mappedSystem, riverSystem}

// A system is one row of the report: the engine with a catalog, or a peer.
type system struct {
	name string
	// command runs the nth command to its end, and fails unless it succeeded.
	command func(c *client, token string, n int64) error

	// tool is the engine's catalog entry for "book"; see countersignSystem.
	tool string

	// catalog, if set, is the engine's whole catalog, in place of tool.
	catalog string
	// greet, if set, opens a subject's session. Such a system's clients have a second connection.
	greet func(c *client, token string) error
	// sendsNothing means that its commands never reach the stub.
	sendsNothing bool
	// peer builds a peer's API, in a process of its own.
	peer func(context.Context, *pgxpool.Pool, peerSpec) (http.Handler, error)
	// module is the Go module whose version is reported for a peer.
	module string
}

func (s system) isPeer() bool { return s.peer != nil }

func systemNamed(name string) (system, error) {
	var known []string
	for _, s := range systems {
		if s.name == name {
			return s, nil
		}
		known = append(known, s.name)
	}
	return system{}, fmt.Errorf("no system is called %q; there are %s", name, strings.Join(known, ", "))
}
