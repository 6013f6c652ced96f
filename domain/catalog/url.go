package catalog

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// parseURL words its own faults, because the library's quote the URL.
func parseURL(address string) (parsed *url.URL, fault string) {
	parsed, err := url.Parse(address)
	switch {
	case strings.ContainsFunc(address, unicode.IsSpace):
		return nil, "holds a space or a line end; remove it, or write %20"
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return nil, notAURL
	case parsed.User != nil:
		return nil, "must not hold a user name or password; remove the part before @"
	case strings.Contains(address, "#"):
		return nil, "holds a #, and what follows would never be sent; remove it, or write %23"
	case strings.ContainsAny(address, "{}"):
		return nil, "holds a stray brace, or one that comes from a variable; write placeholders in the catalog itself, or write %7B and %7D"
	case !validPort(parsed.Port()):
		return nil, "must have a port from 1 to 65535"
	}
	return parsed, ""
}

func validPort(port string) bool {
	number, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil && number > 0
}

// warnIfRefused reports whether it warned.
func (c *compiler) warnIfRefused(address *url.URL, at position) bool {
	refused := c.catalog.Egress.surelyRefuses(address.Hostname())
	if refused {
		c.warnf(at, "every call will be refused, because %s is not a public address; add it to egress.allow", address.Hostname())
	}
	return refused
}

var localhost = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}

// surelyRefuses judges the hosts whose address is known without a look-up.
func (e Egress) surelyRefuses(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return !e.Allows(host, addr)
	}
	allowed := func(addr netip.Addr) bool { return e.Allows(host, addr) }
	return normalHost(host) == "localhost" && !slices.ContainsFunc(localhost, allowed)
}

func loopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback() || normalHost(host) == "localhost"
}
