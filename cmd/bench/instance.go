package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
)

// subjects is how many people a load is spread over. Tests lower it.
var subjects = 1000

// An instance is a running system, with a database and a stub of its own.
type instance struct {
	system
	clients   int
	dir       string
	addr      string   // of the first node
	moreAddrs []string // of the others
	debugAddr string
	database  string
	secret    string // of the engine's one client
	stub      *stub
	process   *process     // the first node
	processes []*process   // all that its work is charged to
	tokens    []string     // one for each subject
	commands  atomic.Int64 // started so far
	refusals  refusals
}

func subjectName(i int) string { return "patient-" + strconv.Itoa(i) }

func (b *bench) start(ctx context.Context, s system, clients int, undo *cleanup) (*instance, error) {
	if clients < 1 || clients > maxClients {
		return nil, fmt.Errorf("--clients must be from 1 to %d", maxClients)
	}
	in := &instance{system: s, clients: clients}
	if err := b.provide(ctx, in, undo); err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	launch := b.launchEngine
	if s.serve != nil {
		launch = launchPeer
	}
	if err := launch(ctx, in, undo); err != nil {
		return nil, in.explain(err)
	}
	return in, nil
}

func (b *bench) startAll(ctx context.Context, systems []system, clients int, undo *cleanup) (all []*instance, err error) {
	all = make([]*instance, len(systems))
	for i := 0; i < len(systems) && err == nil; i++ {
		all[i], err = b.start(ctx, systems[i], clients, undo)
	}
	return all, err
}

func (b *bench) provide(ctx context.Context, in *instance, undo *cleanup) (err error) {
	if in.stub, err = startStub(in.delay); err != nil {
		return err
	}
	undo.onClose(in.stub.close)
	if in.addr, err = freeAddress(); err != nil {
		return err
	}
	if in.kept {
		in.dir = b.Data
		in.database, err = b.postgres.keptDatabase(ctx, "bench_store")
		return err
	}
	if in.dir, err = os.MkdirTemp(b.dir, in.name+"-"); err != nil {
		return err
	}
	in.database, err = b.postgres.createDatabase(ctx, undo)
	return err
}

// spawn runs one of the system's processes, and waits until it can take work at addr.
func (in *instance) spawn(ctx context.Context, cmd *exec.Cmd, addr string, undo *cleanup) error {
	p, err := startProcess(cmd, filepath.Join(in.dir, fmt.Sprintf("output-%d.log", len(in.processes))))
	if err != nil {
		return err
	}
	undo.onClose(p.stop)
	in.processes = append(in.processes, p)
	if addr == in.addr {
		in.process = p
	}
	return p.awaitReady(ctx, "http://"+addr+"/readyz")
}

// explain adds the end of the system's output, which is about to be deleted.
func (in *instance) explain(err error) error {
	for _, p := range in.processes {
		if tail := p.tail(); tail != "" {
			err = fmt.Errorf("%w\n%s ends:\n%s", err, filepath.Base(p.log), tail)
		}
	}
	return fmt.Errorf("%s: %w", in.name, err)
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
