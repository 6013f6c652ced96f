package access

import (
	"crypto/rand"
	"encoding/base64"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/identity"
)

// Use is the one thing that a pass is good for. Its text begins the pass.
type Use string

// The uses.
const (
	ToWatch    Use = "watch_"
	ToCallBack Use = "turn_"
	toBrowse   Use = "browse_"
)

const saltSize = 16

// Pass stands for a principal in one turn, for one use. It goes where it may be logged, in a URL or to a
// provider, so all of it is sealed, and no other route takes it.
type Pass struct {
	Principal   *identity.Principal
	Turn, Trace uuid.UUID
	Expires     time.Time
	// A browser's pass has these in place of a principal and a turn.
	Credential string
	Browsing   uuid.UUID
}

// Issue seals a pass.
func (g *Gate) Issue(use Use, pass Pass) (string, error) {
	plain, err := json.Marshal(pass, json.OmitZeroStructFields(true))
	if err != nil {
		return "", err
	}
	salt := make([]byte, saltSize)
	_, _ = rand.Read(salt) // It cannot fail.
	aead, err := g.cipher("pass", string(use), string(salt))
	if err != nil {
		return "", err
	}
	return string(use) + base64.RawURLEncoding.EncodeToString(aead.Seal(salt, nil, plain, nil)), nil
}

// Redeem opens a pass. Its principal must still go through Act.
func (g *Gate) Redeem(use Use, text string) (pass Pass, err error) {
	encoded, prefixed := strings.CutPrefix(text, string(use))
	raw, err := base64.RawURLEncoding.Strict().DecodeString(encoded)
	if err != nil || !prefixed || len(raw) < saltSize {
		return pass, identity.ErrUnauthenticated
	}
	aead, err := g.cipher("pass", string(use), string(raw[:saltSize]))
	if err != nil {
		return pass, err
	}
	plain, err := aead.Open(nil, nil, raw[saltSize:], nil)
	if err != nil || json.Unmarshal(plain, &pass) != nil || !time.Now().Before(pass.Expires) {
		return Pass{}, identity.ErrUnauthenticated
	}
	return pass, nil
}
