package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	digestPrefix    = "sha256:"
	minSecretLength = 16
)

var (
	onlyVariables = regexp.MustCompile(`^((?i)sha256:)?(\$\{\w+\})+$`)
	// bareVariable, taken as the secret itself, would be one that anybody could guess.
	bareVariable = regexp.MustCompile(`^(\$[A-Z_][A-Z0-9_]*|\$\(\w+\)|%\w+%)$`)
)

// addSecret returns the spelling of the secret that is safe to publish.
func (c *compiler) addSecret(client *Client, written string, at position) (published string) {
	if written == "" {
		return ""
	}
	client.SecretDigest, published = c.secret(written, at)
	c.reserveSecret(client.SecretDigest, at)
	c.catalog.clientsBySecret[client.SecretDigest] = client
	return published
}

// addSigningSecret takes only a variable. Every node needs the key itself, and nothing that is published may serve as one.
func (c *compiler) addSigningSecret(client *Client, written string, at position) {
	if written == "" {
		return
	}
	if !onlyVariables.MatchString(written) {
		c.failf(at, "must come from the environment, since the catalog is published; write ${NAME}")
		return
	}
	key := c.expand(written, at)
	switch {
	case strings.HasPrefix(strings.ToLower(key), digestPrefix):
		c.failf(at, "must be the key itself, since a digest cannot verify a signature; remove %s", digestPrefix)
	case strings.TrimSpace(key) != key || strings.ContainsFunc(key, unicode.IsControl):
		c.failf(at, "holds a line end, a control character or an outer space; remove it")
	case utf8.RuneCountInString(key) < minSecretLength:
		c.failf(at, "is under %d characters, so one signed request could give it away; make one with `openssl rand -hex 32`", minSecretLength)
	}
	c.reserveSecret(sha256.Sum256([]byte(key)), at)
	client.SigningSecret, client.SecretDigest = key, sha256.Sum256(append(client.SecretDigest[:], key...))
}

// reserveSecret also keeps a signing secret from being a secret, which travels with every request.
func (c *compiler) reserveSecret(digest [sha256.Size]byte, at position) {
	if owner, taken := c.clientSecrets[digest]; taken {
		c.failf(at, "is also the secret of clients[%d]; give each client its own, and never sign with one that is sent", owner)
	}
	c.clientSecrets[digest] = len(c.catalog.clients)
}

// secret returns a secret's digest, and the spelling of it that is safe to publish.
func (c *compiler) secret(written string, at position) (digest [sha256.Size]byte, published string) {
	if onlyVariables.MatchString(written) {
		return c.secretDigest(c.expand(written, at), at), written
	}
	if bareVariable.MatchString(written) {
		c.failf(at, "looks like a variable, but would be taken as the secret itself; write ${NAME}, with braces")
	}
	// What looks like a variable here may be part of the secret, so it is neither looked up nor named.
	if strings.Contains(strings.ReplaceAll(written, "$${", ""), "${") {
		c.failf(at, "mixes ${ with other text, which would be published; put the whole secret in one ${NAME}, or write $${ for the characters themselves")
		return digest, ""
	}
	digest = c.secretDigest(c.expand(written, at), at)
	return digest, digestPrefix + hex.EncodeToString(digest[:])
}

func (c *compiler) secretDigest(secret string, at position) [sha256.Size]byte {
	digest := sha256.Sum256([]byte(secret))
	digits, hashed := strings.CutPrefix(strings.ToLower(secret), digestPrefix)
	switch {
	case hashed:
		decoded, err := hex.DecodeString(digits)
		if err != nil || len(decoded) != sha256.Size {
			c.failf(at, "%s must be followed by exactly 64 hex digits", digestPrefix)
		}
		copy(digest[:], decoded)
	case strings.TrimSpace(secret) != secret || strings.ContainsFunc(secret, unicode.IsControl):
		c.failf(at, "holds a line end, a control character or an outer space, which no header can carry; remove it")
	case utf8.RuneCountInString(secret) < minSecretLength:
		c.warnf(at, "is under %d characters and could be guessed; make one with `openssl rand -hex 32`", minSecretLength)
	}
	if digest == sha256.Sum256(nil) {
		c.failf(at, "is empty; give it a value")
	}
	return digest
}
