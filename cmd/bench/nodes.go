package main

import (
	"context"
	"errors"
	"net/netip"
	"path/filepath"

	"github.com/nats-io/nats-server/v2/server"
)

type nodesMode struct {
	pace
	Clients []int `default:"1,64" help:"Client counts."`
}

// Run spreads the clients over both nodes. A crossed command is prepared on one node and confirmed on the other.
func (m nodesMode) Run(ctx context.Context, b *bench) error {
	onNATS := func(name string, nodes int) system {
		s := engineSystem(l2)
		s.name, s.natsNodes = name, nodes
		return s
	}
	crossed := onNATS("2 nodes, crossed", 2)
	crossed.needsSecond = true
	crossed.command = func(c *client, token string, n int64) error { return confirmThrough(c, c.second, token, n) }
	systems := []system{onNATS("2 nodes", 2), crossed, onNATS("1 node, outside NATS", 1), onNATS("1 node, embedded NATS", 0)}
	_, err := b.compareLevels(ctx, []level{l2}, m.Clients, m.pace, func(level) []system { return systems })
	return err
}

// startNATS returns no URL for a system that embeds its server. An outside one's CPU counts as the system's.
func (in *instance) startNATS(ctx context.Context, undo *cleanup) (url string, err error) {
	if in.natsNodes == 0 {
		return "", nil
	}
	forHTTP, httpErr := freeAddress()
	forNATS, natsErr := freeAddress()
	if err := errors.Join(httpErr, natsErr); err != nil {
		return "", err
	}
	return "nats://" + forNATS, in.spawnChild(ctx, childSpec{Listen: forHTTP, NATSListen: forNATS, NATSDir: filepath.Join(in.dir, "nats")}, undo)
}

func serveNATS(spec childSpec) error {
	at, err := netip.ParseAddrPort(spec.NATSListen)
	if err != nil {
		return err
	}
	s, err := server.NewServer(&server.Options{Host: at.Addr().String(), Port: int(at.Port()), JetStream: true, StoreDir: spec.NATSDir, NoSigs: true})
	if err != nil {
		return err
	}
	if s.Start(); !s.ReadyForConnections(startLimit) {
		return errors.New("NATS did not start")
	}
	return nil
}
