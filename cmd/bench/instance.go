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

const subjects = 1000

// An instance is a running system, with a database and a stub of its own.
type instance struct {
	system
	clients   int
	dir       string
	addr      string
	debugAddr string
	database  string
	stub      *stub
	process   *process
	tokens    []string     // one for each subject
	commands  atomic.Int64 // started so far
}

func subjectName(i int) string { return "patient-" + strconv.Itoa(i) }

func (b *bench) start(ctx context.Context, s system, clients int, undo *cleanup) (*instance, error) {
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

func (b *bench) provide(ctx context.Context, in *instance, undo *cleanup) (err error) {
	if in.dir, err = os.MkdirTemp(b.dir, in.name+"-"); err != nil {
		return err
	}
	if in.stub, err = startStub(); err != nil {
		return err
	}
	undo.onClose(in.stub.close)
	if in.database, err = b.postgres.createDatabase(ctx, undo); err != nil {
		return err
	}
	in.addr, err = freeAddress()
	return err
}

// spawn runs the system's process and waits until it can take work.
func (in *instance) spawn(ctx context.Context, cmd *exec.Cmd, undo *cleanup) (err error) {
	if in.process, err = startProcess(cmd, filepath.Join(in.dir, "output.log")); err != nil {
		return err
	}
	undo.onClose(in.process.stop)
	return in.process.awaitReady(ctx, "http://"+in.addr+"/readyz")
}

// explain adds the end of the system's output, which is about to be deleted.
func (in *instance) explain(err error) error {
	if in.process != nil {
		if tail := in.process.tail(); tail != "" {
			return fmt.Errorf("%s: %w\nits output ends:\n%s", in.name, err, tail)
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
