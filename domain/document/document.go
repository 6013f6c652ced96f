// Package document is the aggregate for a text that a tenant's retrieval tools search.
package document

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/retrieval"
	"github.com/countersign-engine/countersign/domain/textfile"
)

const (
	// MaxSize bounds a document, in bytes.
	MaxSize = 256 << 10
	// maxPassages bounds what one document adds to the index.
	maxPassages = 2000
	maxName     = 256
)

// Kind begins the type of every event of a document.
const Kind = "document"

var (
	// Events decodes a document's stream.
	Events = event.NewCodec(&Put{}, &Deleted{})
	// LibraryEvents decodes a tenant's list of changes.
	LibraryEvents = event.NewCodec(&Changed{})
)

// Content is a document's name and text.
type Content struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Fault says which field of a document is at fault, without quoting it.
type Fault struct{ Field, Reason string }

func (f *Fault) Error() string { return "the " + f.Field + " " + f.Reason }

// Named gives a name one form, since file systems write accents in different ways.
func Named(name string) string { return norm.NFC.String(name) }

// New checks a document as it was saved. Its error is a *Fault.
func New(name, saved string) (Content, error) {
	if !utf8.ValidString(name) || strings.Trim(name, "./") == "" || strings.TrimSpace(name) != name ||
		strings.ContainsFunc(name, unicode.IsControl) || utf8.RuneCountInString(name) > maxName {
		return Content{}, &Fault{"name", fmt.Sprintf("must be 1 to %d characters of UTF-8, with no control characters or outer spaces", maxName)}
	}
	text, err := textfile.Clean(saved, MaxSize)
	if err != nil {
		return Content{}, &Fault{"text", err.Error()}
	}
	if len(retrieval.Split(text)) > maxPassages {
		return Content{}, &Fault{"text", fmt.Sprintf("makes over %d passages; split it, or use fewer headings", maxPassages)}
	}
	return Content{Named(name), text}, nil
}

// Put adds a document, or replaces its text.
type Put struct {
	At      time.Time      `json:"at"`
	By      identity.Actor `json:"by"`
	Content Content        `json:"-"`
}

// Name implements event.Event.
func (*Put) Name() event.Name { return event.Name{Type: Kind + ".put", Schema: 1} }

// Sealed implements event.Sealer.
func (e *Put) Sealed() any { return &e.Content }

// Deleted withdraws a document.
type Deleted struct {
	By identity.Actor `json:"by"`
}

// Name implements event.Event.
func (*Deleted) Name() event.Name { return event.Name{Type: Kind + ".deleted", Schema: 1} }

// Changed is committed with each Put and Deleted, in a stream that the tenant's documents share. So one
// version says whether an index has seen them all.
type Changed struct {
	Document uuid.UUID `json:"documentId"`
}

// Name implements event.Event.
func (*Changed) Name() event.Name { return event.Name{Type: "library.changed", Schema: 1} }

// Document is the state that the last event of its stream leaves.
type Document struct {
	Content
	At time.Time
}

// Exists is false if it was never put, or was deleted.
func (d Document) Exists() bool { return d.Text != "" }

// Evolve returns the document after the events.
func (d Document) Evolve(events ...event.Event) Document {
	for _, e := range events {
		d = Document{}
		if put, ok := e.(*Put); ok {
			d = Document{put.Content, put.At}
		}
	}
	return d
}
