package contracts_test

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

var (
	signer  = contracts.Signer{Tenant: "mercy", Client: "portal", Secret: "a-signing-secret"}
	message = contracts.Message{Method: "POST", Target: "/v2/tokens?a=1", Body: []byte(`{"user":"u"}`)}
	signed  = signer.Sign(message, time.Unix(1893456000, 0), "0123456789abcdef")
)

func TestTheSignedTextStaysAsOutsideClientsKnowIt(t *testing.T) {
	t.Parallel()
	// The MAC was worked out with openssl.
	const want = "Countersign-HMAC-SHA256 mercy:portal:1893456000:0123456789abcdef:be232a2c0c0af63b6b845c73927ed037a97c217eeaa4522f6bd6f4eb9984cef0"
	if got := signed.Authorization(); got != want {
		t.Errorf("got %s", got)
	}
}

func TestASignatureCoversEveryField(t *testing.T) {
	t.Parallel()
	if !signed.Covers(message, signer.Secret) || signed.Covers(message, signer.Secret+"x") {
		t.Error("the secret does not decide")
	}
	for name, change := range map[string]func(*contracts.Signature, *contracts.Message){
		"tenant":         func(s *contracts.Signature, _ *contracts.Message) { s.Tenant = "grace" },
		"client":         func(s *contracts.Signature, _ *contracts.Message) { s.Client = "kiosk" },
		"where one ends": func(s *contracts.Signature, _ *contracts.Message) { s.Tenant, s.Client = "mercyp", "ortal" },
		"time":           func(s *contracts.Signature, _ *contracts.Message) { s.Time = s.Time.Add(time.Second) },
		"nonce":          func(s *contracts.Signature, _ *contracts.Message) { s.Nonce += "0" },
		"no MAC":         func(s *contracts.Signature, _ *contracts.Message) { s.MAC = "" },
		"method":         func(_ *contracts.Signature, m *contracts.Message) { m.Method = "PUT" },
		"path":           func(_ *contracts.Signature, m *contracts.Message) { m.Target = "/v2/tools?a=1" },
		"query":          func(_ *contracts.Signature, m *contracts.Message) { m.Target = "/v2/tokens?a=2" },
		"body":           func(_ *contracts.Signature, m *contracts.Message) { m.Body = nil },
	} {
		s, m := signed, message
		if change(&s, &m); s.Covers(m, signer.Secret) {
			t.Errorf("%s is not covered", name)
		}
	}
}

// FuzzParseSignature holds that a signature has one spelling, and that no field can reach into the next line.
func FuzzParseSignature(f *testing.F) {
	valid := signed.Authorization()
	for _, seed := range []string{"", "Bearer abc", contracts.SignatureScheme, valid, strings.ToLower(valid), strings.ToUpper(valid), valid + "\n", valid + ":"} {
		f.Add(seed)
	}
	for _, edit := range [][2]string{{":189", ":0189"}, {":189", ":+189"}, {":189", ":99999999999999999189"}, {"mercy", "mer\ncy"}, {"mercy", ""}, {"abcdef:", ":"}} {
		f.Add(strings.Replace(valid, edit[0], edit[1], 1))
	}
	f.Fuzz(func(t *testing.T, header string) {
		s, ok := contracts.ParseSignature(header)
		if !ok && header != valid {
			return
		}
		_, given, _ := strings.Cut(header, " ")
		if s.Authorization() != contracts.SignatureScheme+" "+given || strings.ContainsAny(given, "\r\n ") || len(s.Nonce) < 16 {
			t.Errorf("%q reads as %+v", header, s)
		}
	})
}
