package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/countersign-engine/countersign/domain/retrieval"
)

// RetrievalEntry is a search of the tenant's documents, as written.
type RetrievalEntry struct {
	Passages       *int   `json:"passages,omitempty" minimum:"1" maximum:"20" doc:"The most passages that a call returns. Default: 5."`
	Timeout        string `json:"timeout,omitempty" doc:"How long one call may take, at most 5m. Default: 10s."`
	PublicContacts bool   `json:"publicContacts,omitempty" doc:"The phone numbers and email addresses in the documents are public, so a model gets them unmasked."`
}

// Retrieval searches the documents of its tool's tenant for the argument query.
type Retrieval struct {
	Passages       int
	PublicContacts bool
}

const (
	defaultPassages = 5
	maxPassages     = 20
)

var retrievalInput = json.RawMessage(fmt.Sprintf(`{"type":"object","required":["query"],"properties":{"query":{"type":"string",`+
	`"minLength":1,"maxLength":%d,"description":"A question or some keywords, in the language of the documents"}}}`, retrieval.MaxQuestion))

// withRetrievalDefaults fills in what a retrieval tool need not spell out.
func (entry ToolEntry) withRetrievalDefaults() ToolEntry {
	if entry.Call.Retrieval == nil {
		return entry
	}
	// An empty schema is left out of the published form, so the two must compile alike.
	if len(entry.Input) == 0 || string(entry.Input) == "{}" {
		entry.Input = retrievalInput
	}
	entry.Description = cmp.Or(entry.Description, "Search the documents, and return the passages that fit best")
	return entry
}

// retrieval also writes the default into the entry, since an empty one would be left out of the published form.
func (c *compiler) retrieval(entry *RetrievalEntry, u usage, at position) *Retrieval {
	entry.Passages = cmp.Or(entry.Passages, new(defaultPassages))
	switch {
	case u.hasCommand:
		c.failf(at, "only reads, so it is for the call of an L0 tool; use another binding, or make the risk L0")
	case u.input != nil && u.input.Properties()["query"] != "string":
		c.failf(at, "searches for the argument query; give input that property as a string, or leave input out")
	}
	return &Retrieval{Passages: count(c, entry.Passages, defaultPassages, maxPassages, at.key("passages")), PublicContacts: entry.PublicContacts}
}
