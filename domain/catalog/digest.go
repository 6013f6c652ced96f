package catalog

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/domain/arguments"
)

func (c *compiler) publish(file *File, root position) {
	published := c.canonical(file, root)
	if len(published) > MaxSize {
		c.failf(root, "the catalog is over 1 MiB once it is written as JSON; remove some of it")
	}
	sum := sha256.Sum256(published)
	c.catalog.Published, c.catalog.Digest = published, hex.EncodeToString(sum[:])
}

func (c *compiler) canonical(entry any, at position) []byte {
	raw, err := json.Marshal(entry)
	if err == nil {
		raw, err = arguments.Canonical(raw)
	}
	if err != nil {
		c.failf(at, "cannot be published: %v", err)
	}
	return raw
}

func (c *compiler) shortDigest(entry any, at position) string {
	sum := sha256.Sum256(c.canonical(entry, at))
	return hex.EncodeToString(sum[:16])
}
