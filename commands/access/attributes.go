package access

import (
	"crypto/aes"
	"crypto/cipher"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/arguments"
)

// maxAttributes keeps a token within what proxies allow in a header.
const maxAttributes = 4 << 10

func canonicalAttributes(raw []byte) (jsontext.Value, error) {
	if len(raw) == 0 || string(raw) == "null" {
		return nil, nil
	}
	canonical, err := arguments.Canonical(raw)
	if fault, ok := errors.AsType[*arguments.Error](err); ok {
		return nil, contracts.InvalidArgument("attributes", fault.Error())
	}
	if len(canonical) > maxAttributes {
		return nil, contracts.InvalidArgument("attributes", "must be at most 4 KiB")
	}
	return canonical, err
}

// attributeCipher seals attributes inside a token, whose holder can read its other claims. Each visit has its
// own key, so no key seals enough for random nonces to collide.
func (g *Gate) attributeCipher(c *claims) (cipher.AEAD, error) {
	key := g.journal.Store.Derive("token attributes", string(c.Visit[:]))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (g *Gate) sealAttributes(c *claims, attributes jsontext.Value) error {
	if attributes == nil {
		return nil
	}
	aead, err := g.attributeCipher(c)
	if err == nil {
		c.Attributes = aead.Seal(nil, nil, attributes, nil)
	}
	return err
}

func (g *Gate) openAttributes(c *claims) (jsontext.Value, error) {
	if c.Attributes == nil {
		return nil, nil
	}
	aead, err := g.attributeCipher(c)
	if err != nil {
		return nil, err
	}
	return aead.Open(nil, nil, c.Attributes, nil)
}
