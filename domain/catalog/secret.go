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
