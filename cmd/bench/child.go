package main

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"time"
)

// childVariable makes this program serve a peer, the floor or NATS. Its value is a childSpec.
const childVariable = "BENCH_CHILD"

type childSpec struct {
	Name   string
	Listen string // for HTTP

	Level             level
	Database, StubURL string
	Clients           int

	NATSListen, NATSDir string
}

// spawnChild runs this program again, so that what it serves has a heap and a scheduler to itself, as the engine does.
func (in *instance) spawnChild(ctx context.Context, spec childSpec, undo *cleanup) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), childVariable+"="+string(encoded))
	return in.spawn(ctx, cmd, spec.Listen, undo)
}

// serveChild does not drain, because the child's data is dropped next.
func serveChild(ctx context.Context, encoded string) (err error) {
	var spec childSpec
	if err := json.Unmarshal([]byte(encoded), &spec); err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	if spec.NATSListen != "" {
		err = serveNATS(spec)
	} else {
		err = servePeer(ctx, spec, mux)
	}
	if err != nil {
		return err
	}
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
