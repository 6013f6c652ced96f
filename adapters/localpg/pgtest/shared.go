package pgtest

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/countersign-engine/countersign/adapters/localpg"
)

// A sharedServer starts at its first use.
type sharedServer struct {
	once   sync.Once
	dir    string
	server *localpg.Server
	err    error
}

func (s *sharedServer) url() (string, error) {
	s.once.Do(s.start)
	if s.err != nil {
		return "", s.err
	}
	return s.server.URL(), nil
}

func (s *sharedServer) start() {
	if s.dir, s.err = makeDir(); s.err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	s.server, s.err = localpg.Start(ctx, s.dir)
}

func (s *sharedServer) close() error {
	var err error
	if s.server != nil {
		err = s.server.Stop()
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}
