package catalog

import (
	"fmt"
	"slices"
	"time"

	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/expression"
)

var afterSuccess = span{0, 366 * 24 * time.Hour}

// ExclusiveEntry is a tool's exclusive section as written.
type ExclusiveEntry struct {
	Key          []string `json:"key,omitempty" doc:"CEL over args, user, subject and attributes. Commands for which every item gives the same are equivalent."`
	AfterSuccess string   `json:"afterSuccess,omitempty" doc:"How long a success blocks its equivalents, unless it is undone."`
}

// Exclusive widens which commands are equivalent, and for how long.
type Exclusive struct {
	// Key is nil when only the same subject and arguments are equivalent.
	Key          Key
	AfterSuccess time.Duration
	// Retired are the keys that earlier versions gave the tool. Only Catalog.Recall fills it.
	Retired []Key
	written []string
}

// Key says which of a tool's commands are equivalent.
type Key []*expression.Program

// Parts returns what each expression gives, as JSON. An error can quote the values.
func (k Key) Parts(in Inputs) ([]string, error) {
	values, err := in.Values()
	if err != nil {
		return nil, err
	}
	parts := make([]string, len(k))
	for i, program := range k {
		part, err := program.JSON(values)
		if err != nil {
			return nil, fmt.Errorf("exclusive.key[%d]: %w", i, err)
		}
		parts[i] = string(part)
	}
	return parts, nil
}

func (c *compiler) exclusive(entry *ExclusiveEntry, input *arguments.Schema, at position) Exclusive {
	if entry == nil {
		return Exclusive{}
	}
	x := Exclusive{AfterSuccess: c.duration(entry.AfterSuccess, at.key("afterSuccess"), afterSuccess), written: entry.Key}
	if at.key("key").node != nil && len(entry.Key) == 0 {
		c.failf(at.key("key"), "is empty; list expressions such as [subject, args.slotId], or leave the key out")
	}
	for i, source := range entry.Key {
		x.Key = append(x.Key, c.expression(source, at.key("key").index(i), expression.Any, inputVariables(input)))
	}
	return x
}

// WrittenKey is an exclusive.key as some version of the catalog had it.
type WrittenKey struct {
	Tenant string   `json:"tenant"`
	Tool   string   `json:"tool"`
	Key    []string `json:"key"`
}

// KeyHistory is every key that has ever been published. A command may still hold one that was since edited away.
type KeyHistory []WrittenKey

// With returns the history once the catalog has been published.
func (h KeyHistory) With(c *Catalog) KeyHistory {
	h = slices.Clip(h)
	for _, tool := range c.tools {
		same := func(w WrittenKey) bool {
			return w.Tenant == tool.Tenant && w.Tool == tool.Name && slices.Equal(w.Key, tool.Exclusive.written)
		}
		if tool.Exclusive.Key != nil && !slices.ContainsFunc(h, same) {
			h = append(h, WrittenKey{tool.Tenant, tool.Name, tool.Exclusive.written})
		}
	}
	return h
}

// Recall gives each tool the keys that it had and has no longer. Call it before the catalog is shared.
func (c *Catalog) Recall(history KeyHistory) error {
	for _, w := range history {
		tool, ok := c.Tool(w.Tenant, w.Tool)
		if !ok || slices.Equal(w.Key, tool.Exclusive.written) {
			continue
		}
		var key Key
		for _, source := range w.Key {
			program, err := expression.Compile(source, expression.Any, inputVariables(nil)...)
			if err != nil {
				return fmt.Errorf("an earlier exclusive.key of %s: %w", w.Tool, err)
			}
			key = append(key, program)
		}
		tool.Exclusive.Retired = append(tool.Exclusive.Retired, key)
	}
	return nil
}
