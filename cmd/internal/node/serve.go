package node

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"
	"time"
)

// answerPatience is how long requests get to finish once the node's writes are done.
const answerPatience = 15 * time.Second

// Listen opens a TCP address.
func Listen(address string) (net.Listener, error) {
	// The library would take an empty address for every interface.
	if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
		return nil, fmt.Errorf("cannot listen on %q; write the address as HOST:PORT, such as 127.0.0.1:8080", address)
	}
	listener, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("the address %s is already in use; free that port or choose another", address)
	}
	return listener, err
}

func beside(api http.Handler, pages map[string]http.Handler) http.Handler {
	if len(pages) == 0 {
		return api
	}
	mux := http.NewServeMux()
	mux.Handle("/", api)
	for pattern, page := range pages {
		mux.Handle(pattern, page)
	}
	return mux
}

// serve answers requests until the node stops. Then it takes no new ones, and lets those that wait for a
// write get its outcome.
func (n *Node) serve(server *http.Server, listener net.Listener, drain func()) {
	if n.TLS != nil {
		listener = tls.NewListener(listener, n.TLS)
	}
	server.Handler = beside(server.Handler, n.Pages)
	go func() { _ = server.Serve(listener) }() // It outlasts every error but a closed listener.
	n.closers.add(func() {
		ctx, cancel := context.WithCancel(context.Background())
		drained := make(chan *time.Timer)
		go func() {
			drain()
			drained <- time.AfterFunc(answerPatience, cancel)
		}()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
		(<-drained).Stop()
		cancel()
	})
}
