package openid

import (
	"crypto/rsa"
	"errors"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxKeys bounds the work on a token that names no key.
	maxKeys    = 100
	minRSABits = 2048
)

var errNoKeySet = errors.New("the answer is not a JSON Web Key Set of at most 100 keys")

// keySet holds only public keys that are fit for signatures.
type keySet []jose.JSONWebKey

// parseKeys passes over a key that it cannot use, so that one of a new kind does not shut everybody out.
func parseKeys(document []byte) (keySet, error) {
	var listed struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if json.Unmarshal(document, &listed) != nil || listed.Keys == nil || len(listed.Keys) > maxKeys {
		return nil, errNoKeySet
	}
	var keys keySet
	for _, written := range listed.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(written) == nil && key.IsPublic() && (key.Use == "" || key.Use == "sig") && !weak(key) {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func weak(key jose.JSONWebKey) bool {
	public, isRSA := key.Key.(*rsa.PublicKey)
	return isRSA && public.N.BitLen() < minRSABits
}

// open returns the token's payload if one of the keys signed it.
func (keys keySet) open(token *jose.JSONWebSignature) (payload []byte, fits bool) {
	header := token.Signatures[0].Header
	for _, key := range keys {
		if header.KeyID != "" && header.KeyID != key.KeyID || key.Algorithm != "" && key.Algorithm != header.Algorithm {
			continue
		}
		if payload, err := token.Verify(key.Key); err == nil {
			return payload, true
		}
	}
	return nil, false
}
