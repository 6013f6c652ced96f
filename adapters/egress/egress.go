// Package egress builds every outbound HTTP client, so that each obeys the catalog's list of reachable addresses.
package egress

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
)

const (
	connectTimeout = 3 * time.Second
	// idleTimeout is below any usual server's. A write that meets a connection just as the server closes it
	// would be in doubt for no reason.
	idleTimeout    = time.Second
	idlePerHost    = 4096
	maxHeaderBytes = 64 << 10
)

var (
	// ErrRefused means that the catalog allows none of the addresses that a name led to.
	ErrRefused = errors.New("the address is not public and is not listed in egress.allow")
	errSkipped = errors.New("this address is not allowed, and no allowed one answered")
)

// Transports keeps the connections that were made under the latest policy. Its zero value is ready.
type Transports struct {
	latest atomic.Pointer[guarded]
}

type guarded struct {
	policy *catalog.Egress
	*http.Transport
	// secured holds a transport for each *tls.Config, so that no connection serves two credentials.
	secured sync.Map
}

// Under returns a transport that connects only where the policy allows. It follows no redirect, uses no proxy,
// and speaks HTTP/1.1, where the failure of one request says nothing about another.
func (t *Transports) Under(policy *catalog.Egress) http.RoundTripper {
	return t.guardedBy(policy).Transport
}

// Secured is Under with a client certificate or a private CA. The configuration must not change afterwards.
func (t *Transports) Secured(policy *catalog.Egress, config *tls.Config) http.RoundTripper {
	known := t.guardedBy(policy)
	transport, ok := known.secured.Load(config)
	if !ok {
		transport, _ = known.secured.LoadOrStore(config, newTransport(policy, config, connectTimeout))
	}
	return transport.(*http.Transport)
}

func (t *Transports) guardedBy(policy *catalog.Egress) *guarded {
	known := t.latest.Load()
	if known == nil || known.policy != policy {
		known = &guarded{policy: policy, Transport: newTransport(policy, nil, connectTimeout)}
		t.latest.Store(known)
	}
	return known
}

func newTransport(policy *catalog.Egress, config *tls.Config, connectWithin time.Duration) *http.Transport {
	return &http.Transport{
		DialContext:            dialer(policy, connectWithin),
		TLSClientConfig:        config,
		TLSHandshakeTimeout:    connectWithin,
		IdleConnTimeout:        idleTimeout,
		MaxIdleConnsPerHost:    idlePerHost,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
}

// dialer judges each address just before connecting to it, so a name cannot resolve differently after a check.
func dialer(policy *catalog.Egress, timeout time.Duration) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, _, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		// A name's addresses are tried side by side, and the dialer reports only the first one's error.
		var refused, allowed atomic.Bool
		guard := func(_, resolved string, _ syscall.RawConn) error {
			if target, err := netip.ParseAddrPort(resolved); err != nil || !policy.Allows(host, target.Addr()) {
				refused.Store(true)
				return errSkipped
			}
			allowed.Store(true)
			return nil
		}
		conn, err := (&net.Dialer{Timeout: timeout, Control: guard}).DialContext(ctx, network, address)
		if refused.Load() && !allowed.Load() {
			return nil, ErrRefused
		}
		return conn, err
	}
}
