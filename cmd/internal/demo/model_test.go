package demo

import (
	"net/netip"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
)

func TestTheCatalogLetsThroughAPrivateModelAndNoOtherAddress(t *testing.T) {
	for url, address := range map[string]string{
		"http://10.1.2.3:8000/v1": "10.1.2.3", "http://[fd00::1]/v1": "fd00::1", "https://Models.example/v1": "192.168.0.7",
	} {
		d := &Demo{ClientSecret: "a-secret-0123456789", HospitalURL: "http://127.0.0.1:1", model: Model{URL: url, Name: "vendor/small:8b"}}
		parsed, _, err := d.catalog(hospital.Catalog)
		if err != nil {
			t.Fatal(err)
		}
		if !parsed.Egress.Allows(d.model.host(), netip.MustParseAddr(address)) || parsed.Egress.Allows("10.9.9.9", netip.MustParseAddr("10.9.9.9")) {
			t.Errorf("for %s, egress is %v", url, parsed.Egress)
		}
	}
}
