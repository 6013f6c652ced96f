package main

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// peerVariable makes this program serve a peer. Its value is a peerSpec.
const peerVariable = "BENCH_PEER"

const peerPoolSize, peerWorkers = 10, 128

type peerSpec struct {
	Name     string
	Level    level
	Listen   string
	Database string
	StubURL  string
	Clients  int
}

// launchPeer runs this program again, so a peer has a heap and a scheduler to
// itself just as the engine does. A peer checks no credentials: its token is
// the subject's name.
func launchPeer(ctx context.Context, in *instance, undo *cleanup) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	spec, err := json.Marshal(peerSpec{in.name, in.level, in.addr, in.database, in.stub.url(), in.clients})
	if err != nil {
		return err
	}
	for i := range subjects {
		in.tokens = append(in.tokens, subjectName(i))
	}
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), peerVariable+"="+string(spec))
	return in.spawn(ctx, cmd, undo)
}

// servePeer does not drain, because the peer's database is dropped next.
func servePeer(ctx context.Context, encoded string) error {
	var spec peerSpec
	if err := json.Unmarshal([]byte(encoded), &spec); err != nil {
		return err
	}
	api, err := buildPeer(ctx, spec)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/", api)
	mux.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	server := &http.Server{Addr: spec.Listen, Handler: mux, ReadHeaderTimeout: time.Minute}

	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Close()
	}
}

func buildPeer(ctx context.Context, spec peerSpec) (http.Handler, error) {
	config, err := pgxpool.ParseConfig(spec.Database)
	if err != nil {
		return nil, err
	}
	config.MaxConns = peerPoolSize
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	backend, err := systemNamed(spec.Name, spec.Level).serve(ctx, pool, spec)
	return peerAPI(backend, spec.Level), err
}
