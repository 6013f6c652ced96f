package egress

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
)

const (
	// providerIdleTimeout is just below that of the usual model servers.
	providerIdleTimeout = 4 * time.Second
	// lookupBehindProxy is short, since a network with a proxy often leaves outside names unanswered.
	lookupBehindProxy = 250 * time.Millisecond
)

// ForProvider returns a transport of its own for a provider. Only providers can have a proxy, since one might
// send a write twice.
func ForProvider(policy *catalog.Egress, provider *catalog.Provider) http.RoundTripper {
	transport := newTransport(policy, nil, provider.Timeouts.Connect)
	transport.IdleConnTimeout = providerIdleTimeout
	if provider.Proxy != nil {
		transport.Proxy = func(request *http.Request) (*url.URL, error) {
			return provider.Proxy, judgeBehindProxy(policy, request)
		}
	}
	return transport
}

// judgeBehindProxy refuses a host that is seen from here to be out of bounds. A name that only the proxy can
// resolve is left to the proxy's own rules.
func judgeBehindProxy(policy *catalog.Egress, request *http.Request) error {
	host := request.URL.Hostname()
	ctx, cancel := context.WithTimeout(request.Context(), lookupBehindProxy)
	defer cancel()
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if len(addresses) > 0 && !slices.ContainsFunc(addresses, func(address netip.Addr) bool { return policy.Allows(host, address) }) {
		return ErrRefused
	}
	return nil
}
