package catalog

import (
	"crypto/sha256"
	"iter"

	"github.com/countersign-engine/countersign/domain/arguments"
)

// A compiler keeps the first fault and carries on with zero values, so that each rule reads as one line.
type compiler struct {
	env         Env
	catalog     *Catalog
	schemas     map[string]*arguments.Schema
	credentials map[scopedName]*Credential
	flowEngines map[scopedName]*FlowEngine
	objects     []*Object
	// clientSecrets has the index of the client that each secret or signing secret belongs to, by digest.
	clientSecrets map[[sha256.Size]byte]int
	fault         *Error
}

func newCompiler(env Env) *compiler {
	if env == nil {
		env = func(string) (string, bool) { return "", false }
	}
	return &compiler{
		env:           env,
		schemas:       map[string]*arguments.Schema{},
		credentials:   map[scopedName]*Credential{},
		flowEngines:   map[scopedName]*FlowEngine{},
		clientSecrets: map[[sha256.Size]byte]int{},
		catalog: &Catalog{
			clientsByID:       map[scopedName]*Client{},
			clientsBySecret:   map[[sha256.Size]byte]*Client{},
			clientsByAudience: map[audience]*Client{},
			toolsByName:       map[scopedName]*Tool{},
			workspacesByName:  map[scopedName]*Workspace{},
			tenantsByName:     map[string]*Tenant{},
			agentsByName:      map[scopedName]*Agent{},
		},
	}
}

func (c *compiler) failf(at position, format string, args ...any) {
	if c.fault == nil {
		c.fault = at.errorf(format, args...)
	}
}

func (c *compiler) warnf(at position, format string, args ...any) {
	c.catalog.Warnings = append(c.catalog.Warnings, at.errorf(format, args...).Error())
}

// places yields the index and position of each item of a list. It stops at a fault, since a later item may rest on
// an earlier one.
func (c *compiler) places(length int, list position) iter.Seq2[int, position] {
	return func(yield func(int, position) bool) {
		for i := 0; i < length && c.fault == nil && yield(i, list.index(i)); {
			i++
		}
	}
}

func each[T any](c *compiler, items []T, list position, add func(T, position)) {
	for i, at := range c.places(len(items), list) {
		add(items[i], at)
	}
}
