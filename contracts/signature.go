package contracts

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// SignatureScheme begins the Authorization header of a signed request.
	SignatureScheme = "Countersign-HMAC-SHA256"
	// SignatureWindow is how far a signature's time may be from the server's, either way.
	SignatureWindow = 5 * time.Minute
)

// No field can hold a line end or a colon, and each has one spelling.
var signaturePattern = regexp.MustCompile(`^([\w-]{1,64}):([\w-]{1,64}):([1-9][0-9]{0,10}):([\w-]{16,64}):([0-9a-f]{64})$`)

// Signer is a client that signs each request, in place of sending a secret.
type Signer struct {
	Tenant, Client string
	// Secret is the client's signingSecret.
	Secret string
}

// Message is what a signature covers of a request.
type Message struct {
	Method string
	// Target is the path and query as they are sent, such as /v2/commands?limit=1.
	Target string
	Body   []byte
}

// Signature is what a signed request's Authorization header says.
type Signature struct {
	Tenant, Client string
	// Time counts in whole seconds.
	Time time.Time
	// Nonce is 16 to 64 ASCII letters, digits, _ and -. It works once.
	Nonce string
	// MAC is in lower-case hex.
	MAC string
}

// Sign signs a message. The nonce must be new, as from crypto/rand.Text.
func (s Signer) Sign(m Message, at time.Time, nonce string) Signature {
	signature := Signature{Tenant: s.Tenant, Client: s.Client, Time: at, Nonce: nonce}
	signature.MAC = signature.mac(m, s.Secret)
	return signature
}

// Covers reports, in constant time, whether the secret signed this message. It judges neither time nor nonce.
func (s Signature) Covers(m Message, secret string) bool {
	return hmac.Equal([]byte(s.MAC), []byte(s.mac(m, secret)))
}

// mac signs one field to a line. HTTP allows no line end in a method or a target, so no two requests give the same text.
func (s Signature) mac(m Message, secret string) string {
	body := sha256.Sum256(m.Body)
	mac := hmac.New(sha256.New, []byte(secret))
	for _, line := range []string{SignatureScheme, s.Tenant, s.Client, s.seconds(), s.Nonce, m.Method, m.Target, hex.EncodeToString(body[:])} {
		mac.Write([]byte(line + "\n"))
	}
	return hex.EncodeToString(mac.Sum(nil))
}

func (s Signature) seconds() string { return strconv.FormatInt(s.Time.Unix(), 10) }

// Authorization returns the value of the header.
func (s Signature) Authorization() string {
	return SignatureScheme + " " + strings.Join([]string{s.Tenant, s.Client, s.seconds(), s.Nonce, s.MAC}, ":")
}

// ParseSignature reads an Authorization header, and reports whether it is a signature in due form.
func ParseSignature(authorization string) (Signature, bool) {
	scheme, credential, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, SignatureScheme) {
		return Signature{}, false
	}
	fields := signaturePattern.FindStringSubmatch(credential)
	if fields == nil {
		return Signature{}, false
	}
	seconds, err := strconv.ParseInt(fields[3], 10, 64)
	return Signature{Tenant: fields[1], Client: fields[2], Time: time.Unix(seconds, 0), Nonce: fields[4], MAC: fields[5]}, err == nil
}
