package catalog_test

import (
	"net/netip"
	"strings"
	"testing"
)

// These tests judge addresses as values. None is looked up or connected to.

func withEgress(allow string) string { return edit("10.0.0.0/24", allow) }

func TestEgress(t *testing.T) {
	const (
		public   = "93.184.216.34 172.32.0.1 100.128.0.1 2606:2800::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822"
		private  = "127.0.0.1 0.0.0.0 10.0.0.5 172.31.255.255 192.168.1.1 100.64.0.1 ::1 :: fd12::1 ::ffff:10.0.0.5 64:ff9b::a00:5 2002:a00:5::"
		reserved = "192.0.2.1 198.18.0.1 224.0.0.1 255.255.255.255 2001:db8::1 ff02::1"
		machine  = "169.254.169.254 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe 2002:a9fe:a9fe:: fe80::1%eth0 100.100.100.200 168.63.129.16 fd00:ec2::254"
	)
	for _, c := range []struct{ allow, host, allowed, refused string }{
		{"", "his.example", public, private + " " + reserved + " " + machine},
		{"10.0.0.5", "his.example", "10.0.0.5 ::ffff:10.0.0.5 64:ff9b::a00:5", "10.0.0.6"},
		{`"::ffff:10.0.0.0/120"`, "his.example", "10.0.0.255", "10.0.1.0"},
		{`"fd12::/16", 169.254.7.7`, "his.example", "fd12::1%eth0 169.254.7.7", "fd13::1 " + machine},
		{"HIS.example.", "his.EXAMPLE", private, machine},
		{"his.example", "his.example.", private, machine},
		{"his.example", "api.his.example", public, private},
	} {
		egress := parse(t, withEgress(c.allow)).Egress
		for want, addresses := range map[bool]string{true: c.allowed, false: c.refused} {
			for address := range strings.FieldsSeq(addresses) {
				if egress.Allows(c.host, netip.MustParseAddr(address)) != want {
					t.Errorf("under [%s], %s at %s: want allowed = %t", c.allow, c.host, address, want)
				}
			}
		}
		if egress.Allows(c.host, netip.Addr{}) {
			t.Errorf("under [%s], no address at all is allowed", c.allow)
		}
	}
}

func TestAFaultyEgressEntryIsRefused(t *testing.T) {
	const at = "line 33: egress.allow[0]:"
	cases := map[string]refusal{"host bits": {withEgress("10.0.0.5/24"), at, "bits beyond its prefix"}}
	for _, entry := range []string{"http://his.example", "his.example:80", "*.example", "10.0.0", "10.0.0.256", "010.0.0.1", "10.0.0.0/33", "fe80::1%eth0"} {
		cases[entry] = refusal{withEgress(`"` + entry + `"`), at, "must be an IP address, a CIDR network or a host name"}
	}
	checkRefusals(t, cases)
}

func TestAURLThatEgressSurelyRefusesGetsAWarning(t *testing.T) {
	for _, c := range []struct {
		url, allow string
		warned     bool
	}{
		{"http://127.0.0.1:9000", "", true},
		{"http://[::1]:9000", "127.0.0.1", true},
		{"http://LOCALHOST", "", true},
		{"http://localhost", "127.0.0.1", false},
		{"http://localhost", "localhost", false},
		{"http://his.internal", "", false},
	} {
		source := strings.Replace(withURL(c.url), "/24", "/24, "+c.allow, 1)
		got := strings.Join(parse(t, source).Warnings, "\n")
		if strings.HasPrefix(got, urlFault+" every call will be refused") != c.warned {
			t.Errorf("%s under [%s]: warnings = %q", c.url, c.allow, got)
		}
	}
}
