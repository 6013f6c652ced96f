package eventstore_test

import (
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

const cancelRequestCode = 80877102

// proxy is a loopback network between a node and the test's database, which the test can break.
type proxy struct {
	network, address string
	running          sync.WaitGroup

	mu    sync.Mutex
	links []*link
	down  bool
}

type link struct {
	client, server net.Conn
	muted          atomic.Bool
}

// behindProxy opens another node on the same log, with a proxy in between.
func (n node) behindProxy() (node, *proxy) {
	n.t.Helper()
	p, config := new(proxy), n.config
	config.URL = p.start(n.t, config.URL)
	far := open(n.t, config)
	// The first append prepares its statement, which takes a round trip of its own.
	far.fill(1)
	return far, p
}

func (p *proxy) start(t *testing.T, direct string) (proxied string) {
	t.Helper()
	target, err := pgconn.ParseConfig(direct)
	must(t, err)
	p.network, p.address = pgconn.NetworkAddress(target.Host, target.Port)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p.running.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			p.running.Go(func() { p.serve(client) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		p.setDown(true)
		p.each(func(l *link) { l.client.Close(); l.server.Close() })
		p.running.Wait()
	})
	address := url.URL{
		Scheme: "postgres", User: url.User(target.User), Host: listener.Addr().String(),
		Path: target.Database, RawQuery: "sslmode=disable",
	}
	return address.String()
}

// serve drops requests to cancel, as a broken network would, so a statement that was sent runs to its end.
func (p *proxy) serve(client net.Conn) {
	var opening [8]byte
	if _, err := io.ReadFull(client, opening[:]); err != nil || binary.BigEndian.Uint32(opening[4:]) == cancelRequestCode {
		client.Close()
		return
	}
	l := p.admit(client)
	if l == nil {
		client.Close()
		return
	}
	p.running.Go(func() {
		_, _ = io.Copy(l, l.server)
		if !l.muted.Load() {
			client.Close()
		}
	})
	_, _ = l.server.Write(opening[:])
	_, _ = io.Copy(l.server, client)
}

func (p *proxy) admit(client net.Conn) *link {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		return nil
	}
	server, err := net.Dial(p.network, p.address)
	if err != nil {
		return nil
	}
	l := &link{client: client, server: server}
	p.links = append(p.links, l)
	return l
}

// Write passes a reply on to the client, or loses it.
func (l *link) Write(reply []byte) (int, error) {
	if l.muted.Load() {
		return len(reply), nil
	}
	return l.client.Write(reply)
}

func (p *proxy) each(do func(*link)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.links {
		do(l)
	}
}

// mute loses every further reply on the present connections.
func (p *proxy) mute() { p.each(func(l *link) { l.muted.Store(true) }) }

// cut ends the present connections for the node. The server is not told.
func (p *proxy) cut() { p.each(func(l *link) { l.client.Close() }) }

// setDown says whether new connections are turned away.
func (p *proxy) setDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = down
}
