package catalog

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const commandIDPlaceholder = "{commandId}"

var httpTimeout = span{10 * time.Second, 5 * time.Minute}

// HTTP is an endpoint of an outside system.
type HTTP struct {
	// URL has its variables expanded, so it can hold a secret. It may hold {commandId} in its path or query.
	URL string
	// Target is the URL as written, without its query, so a trace can keep it.
	Target  string
	Timeout time.Duration
}

// URLFor returns the URL with the command's id in place.
func (h HTTP) URLFor(commandID string) string {
	return strings.ReplaceAll(h.URL, commandIDPlaceholder, commandID)
}

func (h HTTP) namesCommand() bool { return strings.Contains(h.URL, commandIDPlaceholder) }

func (c *compiler) http(entry HTTPEntry, at position) HTTP {
	address := c.expand(entry.URL, at.key("url"))
	if host, fault := hostOf(address); fault != "" {
		c.failf(at.key("url"), "%s", fault)
	} else if c.catalog.Egress.surelyRefuses(host) {
		c.warnf(at.key("url"), "every call will be refused, because %s is not a public address; add it to egress.allow", host)
	}
	target, _, _ := strings.Cut(entry.URL, "?")
	return HTTP{URL: address, Target: target, Timeout: c.duration(entry.Timeout, at.key("timeout"), httpTimeout)}
}

// hostOf words its own faults, because the library's quote the URL. The library refuses a brace in a host,
// which is what keeps {commandId} out of it.
func hostOf(address string) (host, fault string) {
	parsed, err := url.Parse(address)
	switch {
	case strings.ContainsFunc(address, unicode.IsSpace):
		return "", "holds a space or a line end; remove it, or write %20"
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return "", "must be an http or https URL such as https://his.example/bookings, with any {commandId} in its path or query"
	case parsed.User != nil:
		return "", "must not hold a user name or password; remove the part before @"
	case strings.Contains(address, "#"):
		return "", "holds a #, and what follows would never be sent; remove it, or write %23"
	case strings.ContainsAny(strings.ReplaceAll(address, commandIDPlaceholder, ""), "{}"):
		return "", "holds a brace, but the only placeholder is {commandId}; correct it, or write %7B and %7D"
	case !validPort(parsed.Port()):
		return "", "must have a port from 1 to 65535"
	}
	return parsed.Hostname(), ""
}

func validPort(port string) bool {
	number, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil && number > 0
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
