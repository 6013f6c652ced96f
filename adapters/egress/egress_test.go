package egress_test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/countersign-engine/countersign/adapters/egress"
	"github.com/countersign-engine/countersign/domain/catalog"
)

// server counts the connections that it accepts.
type server struct {
	*httptest.Server
	connections atomic.Int32
}

func newServer(t *testing.T) *server {
	s := &server{Server: httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))}
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func (s *server) at(host string) string { return strings.Replace(s.URL, "127.0.0.1", host, 1) }

func allowing(network string) *catalog.Egress {
	return &catalog.Egress{Networks: []netip.Prefix{netip.MustParsePrefix(network)}}
}

func get(t *testing.T, transport http.RoundTripper, url string) error {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

func TestLoopbackIsReachedOnlyIfAllowed(t *testing.T) {
	t.Parallel()
	byName := &catalog.Egress{Hosts: []string{"localhost"}}
	for name, c := range map[string]struct {
		policy *catalog.Egress
		host   string
		want   error
	}{
		"an address, with nothing listed":       {new(catalog.Egress), "127.0.0.1", egress.ErrRefused},
		"a name, with nothing listed":           {new(catalog.Egress), "localhost", egress.ErrRefused},
		"a mapped address, with nothing listed": {new(catalog.Egress), "[::ffff:127.0.0.1]", egress.ErrRefused},
		"an address, with another listed":       {allowing("127.0.0.2/32"), "127.0.0.1", egress.ErrRefused},
		"an address, with only its name listed": {byName, "127.0.0.1", egress.ErrRefused},
		"a listed address":                      {allowing("127.0.0.1/32"), "127.0.0.1", nil},
		"a name for a listed address":           {allowing("127.0.0.1/32"), "localhost", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newServer(t)
			if err := get(t, new(egress.Transports).Under(c.policy), s.at(c.host)); !errors.Is(err, c.want) {
				t.Fatalf("got %v, want %v", err, c.want)
			}
			if connected := s.connections.Load() > 0; connected != (c.want == nil) {
				t.Errorf("connected: %v", connected)
			}
		})
	}
}

// It dials IPv4 alone, since the same port on ::1 is not this test's.
func TestAListedNameIsReached(t *testing.T) {
	t.Parallel()
	transport := new(egress.Transports).Under(&catalog.Egress{Hosts: []string{"localhost"}}).(*http.Transport)
	conn, err := transport.DialContext(t.Context(), "tcp4", strings.TrimPrefix(newServer(t).at("localhost"), "http://"))
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.Close()
}

func TestAPooledConnectionIsOfNoUseOnceThePolicyNarrows(t *testing.T) {
	t.Parallel()
	s, wide := newServer(t), allowing("127.0.0.1/32")
	var transports egress.Transports
	if err := get(t, transports.Under(wide), s.URL); err != nil {
		t.Fatal(err)
	}
	if first, again := transports.Under(wide), transports.Under(wide); first != again {
		t.Error("one policy does not keep one pool")
	}
	if err := get(t, transports.Under(new(catalog.Egress)), s.URL); !errors.Is(err, egress.ErrRefused) {
		t.Fatalf("got %v under the narrower policy", err)
	}
}

func TestProxyVariablesAreIgnored(t *testing.T) {
	s, proxy := newServer(t), newServer(t)
	for _, name := range []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "ALL_PROXY"} {
		t.Setenv(name, proxy.URL)
	}
	t.Setenv("NO_PROXY", "")
	t.Setenv("no_proxy", "")
	// The library exempts loopback from proxies, but not this spelling of it.
	if err := get(t, new(egress.Transports).Under(allowing("127.0.0.1/32")), s.at("LOCALHOST")); err != nil {
		t.Fatal(err)
	}
	if s.connections.Load() != 1 || proxy.connections.Load() != 0 {
		t.Errorf("the server got %d connections and the proxy %d", s.connections.Load(), proxy.connections.Load())
	}
}
