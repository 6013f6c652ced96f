package harness

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy stands on a loopback port in front of a server that the test runs. It keeps the port while it is cut,
// so no other test's server can take it meanwhile.
type Proxy struct {
	Address string

	marker atomic.Pointer[[]byte]

	mu              sync.Mutex
	network, target string
	cut             bool
	accepted        int
	open            map[net.Conn]bool
}

// NewProxy returns a proxy that leads nowhere yet, and so closes each connection as it comes.
func NewProxy(t testing.TB) *Proxy {
	t.Helper()
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	p := &Proxy{Address: listener.Addr().String(), cut: true, open: map[net.Conn]bool{}}
	var running sync.WaitGroup
	running.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			running.Go(func() { p.relay(client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.Cut()
		running.Wait()
	})
	return p
}

func (p *Proxy) relay(client net.Conn) {
	defer client.Close()
	server := p.connect(client)
	if server == nil {
		return
	}
	var answering sync.WaitGroup
	var deaf atomic.Bool
	answering.Go(func() { pipe(client, server, func([]byte) bool { return !deaf.Load() }) })
	pipe(server, client, func(request []byte) bool {
		if marker := p.marker.Load(); marker != nil && bytes.Contains(request, *marker) && p.marker.CompareAndSwap(marker, nil) {
			deaf.Store(true)
		}
		return true
	})
	answering.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.open, client)
}

// pipe copies until either side fails or pass refuses what has come, and then closes both.
func pipe(to, from net.Conn, pass func([]byte) bool) {
	defer from.Close()
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil || !pass(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// ProxyTo returns a proxy in front of a TCP address.
func ProxyTo(t testing.TB, address string) *Proxy {
	t.Helper()
	p := NewProxy(t)
	p.leadTo("tcp", address)
	return p
}

// LoseReplyTo lets the next request that holds the marker through, and closes its connection in place of the
// reply. The function that it returns reports whether such a request has come.
func (p *Proxy) LoseReplyTo(marker string) (lost func() bool) {
	wanted := []byte(marker)
	p.marker.Store(&wanted)
	return func() bool { return p.marker.Load() == nil }
}

func (p *Proxy) connect(client net.Conn) net.Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.accepted++; p.cut {
		return nil
	}
	server, err := net.Dial(p.network, p.target)
	if err != nil {
		return nil
	}
	p.open[client] = true
	return server
}

func (p *Proxy) leadTo(network, target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.network, p.target, p.cut = network, target, false
}

// Cut closes every connection, and each new one until Restore.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = true
	for client := range p.open {
		_ = client.Close()
	}
}

// Restore lets new connections through again.
func (p *Proxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = false
}

// Accepted counts the connections so far, whether or not they got through.
func (p *Proxy) Accepted() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.accepted
}
