package catalog

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// Egress lists what may be reached although it is not public.
type Egress struct {
	Networks []netip.Prefix
	// Hosts are in lower case, with no final dot.
	Hosts []string
}

var (
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
	globalV6  = netip.MustParsePrefix("2000::/3")

	// These hand out the machine's own credentials. Whoever controls a name's DNS must not be able to choose them.
	neverByName = networks(
		"169.254.0.0/16", "fe80::/10", // link-local
		"100.100.100.200/32", "168.63.129.16/32", "192.0.0.192/32", // cloud metadata
		"fd00:ec2::/32", "fd20:ce::254/128", "fd00:c1::a9fe:a9fe/128",
		"64:ff9b:1::/48", "2001::/32", // local NAT64 and Teredo, which can hide any of the above
	)
	notPublic = networks(
		"0.0.0.0/8", "127.0.0.0/8", // unspecified and loopback
		"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", // private and CGNAT
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20", // documentation
		"192.0.0.0/24", "192.88.99.0/24", "198.18.0.0/15", "2001::/23", // protocols and benchmarks
		"224.0.0.0/4", "240.0.0.0/4", // multicast and reserved
	)
)

// Allows reports whether a connection may be made to addr, which is what host resolved to.
func (e Egress) Allows(host string, addr netip.Addr) bool {
	addr = addr.WithZone("").Unmap()
	target := destination(addr)
	switch {
	case !addr.IsValid():
		return false
	case within(e.Networks, addr) || within(e.Networks, target):
		return true
	case within(neverByName, target):
		return false
	default:
		return public(target) || slices.Contains(e.Hosts, normalHost(host))
	}
}

// destination is the IPv4 address that a translated address stands for, or else the address itself.
func destination(addr netip.Addr) netip.Addr {
	octets := addr.As16()
	switch {
	case nat64.Contains(addr):
		return netip.AddrFrom4([4]byte(octets[12:]))
	case sixToFour.Contains(addr):
		return netip.AddrFrom4([4]byte(octets[2:6]))
	default:
		return addr
	}
}

func public(addr netip.Addr) bool {
	return (addr.Is4() || globalV6.Contains(addr)) && !within(notPublic, addr)
}

func within(networks []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(addr) })
}

func networks(cidrs ...string) []netip.Prefix {
	parsed := make([]netip.Prefix, len(cidrs))
	for i, cidr := range cidrs {
		parsed[i] = netip.MustParsePrefix(cidr)
	}
	return parsed
}

func normalHost(host string) string { return strings.ToLower(strings.TrimSuffix(host, ".")) }

// A name's last label is never all digits, so a mistyped address is not taken for one.
var hostPattern = regexp.MustCompile(`^([a-z0-9_-]{1,63}\.)*[0-9]*[a-z_-][a-z0-9_-]*$`)

func (c *compiler) addEgress(allow []string, at position) {
	egress := &c.catalog.Egress
	for i, written := range allow {
		entry := c.expand(written, at.index(i))
		network, isNetwork := parseNetwork(entry)
		switch {
		case isNetwork && network != network.Masked():
			c.failf(at.index(i), "%.80q has address bits beyond its prefix; write the network's first address, or the one address with no prefix", written)
		case isNetwork:
			egress.Networks = append(egress.Networks, network)
		case hostPattern.MatchString(normalHost(entry)):
			egress.Hosts = append(egress.Hosts, normalHost(entry))
		default:
			c.failf(at.index(i), "must be an IP address, a CIDR network or a host name, with no scheme, port, zone or wildcard")
		}
	}
}

func parseNetwork(entry string) (netip.Prefix, bool) {
	network, err := netip.ParsePrefix(entry)
	if addr, notAddr := netip.ParseAddr(entry); notAddr == nil && addr.Zone() == "" {
		network, err = addr.Prefix(addr.BitLen())
	}
	const mappedBits = 96
	if network.Addr().Is4In6() && network.Bits() >= mappedBits {
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-mappedBits)
	}
	return network, err == nil
}
