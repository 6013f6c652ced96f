// Package snapshot is the aggregate of one search's numbered candidates. It never changes, and it is never
// evidence for a write: it only says which candidate a user meant.
package snapshot

import (
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Kind begins the type of a snapshot's event.
const Kind = "result"

// Events decodes a snapshot's stream.
var Events = event.NewCodec(&Taken{})

// The reasons for which a pick is refused.
var (
	ErrSuperseded      = errors.New("these are no longer the current candidates; refresh them and choose again")
	ErrExpired         = errors.New("these candidates have expired; search again")
	ErrNoSuchCandidate = errors.New("is not one of this result's candidates")
)

// Taken is a snapshot's only event.
type Taken struct {
	Conversation uuid.UUID      `json:"conversationId"`
	Task         string         `json:"task"`
	Version      int            `json:"resultVersion"`
	Relaxed      []string       `json:"relaxed,omitempty"`
	ExpiresAt    time.Time      `json:"expiresAt"`
	By           identity.Actor `json:"by"`
	Content      Listing        `json:"-"`
}

// Listing is the content of Taken.
type Listing struct {
	// Criteria are as the user gave them, before any loosening.
	Criteria   jsontext.Value `json:"criteria"`
	Candidates []Candidate    `json:"candidates"`
	More       int            `json:"more,omitzero"`
}

// Candidate is one thing that can be chosen.
type Candidate struct {
	ID    string `json:"candidateId"`
	Label string `json:"label"`
	// Names are what a user may call it.
	Names []string       `json:"names,omitempty"`
	Data  jsontext.Value `json:"data"`
}

// Name implements event.Event.
func (*Taken) Name() event.Name { return event.Name{Type: Kind + ".taken", Schema: 1} }

// Sealed implements event.Sealer.
func (e *Taken) Sealed() any { return &e.Content }

// Snapshot is a search's result. Taken is nil for one that does not exist.
type Snapshot struct {
	event.Origin
	*Taken
}

// New returns a snapshot that has not been taken yet.
func New(origin event.Origin) Snapshot { return Snapshot{Origin: origin} }

// Evolve returns the snapshot after the events.
func (s Snapshot) Evolve(events ...event.Event) Snapshot {
	for _, e := range events {
		s.Taken = e.(*Taken)
	}
	return s
}

// OwnedBy reports whether the snapshot exists and is the principal's own.
func (s Snapshot) OwnedBy(p *identity.Principal) bool {
	return s.Taken != nil && identity.OwnerOf(s.Origin, s.By) == p.Owner()
}

// Fresh reports whether the snapshot exists, has its content, and can still be chosen from.
func (s Snapshot) Fresh(now time.Time) bool {
	return s.Taken != nil && now.Before(s.ExpiresAt) && (s.Content.Criteria != nil || s.Content.Candidates != nil)
}

// Pick returns the candidate that a user meant, given the version that they saw and their task's current snapshot.
func (s Snapshot) Pick(id string, seen int, current uuid.UUID, now time.Time) (Candidate, error) {
	i := slices.IndexFunc(s.Content.Candidates, func(c Candidate) bool { return c.ID == id })
	switch {
	case s.ID != current || seen != s.Version:
		return Candidate{}, ErrSuperseded
	case !s.Fresh(now):
		return Candidate{}, ErrExpired
	case i < 0:
		return Candidate{}, ErrNoSuchCandidate
	}
	return s.Content.Candidates[i], nil
}

// Names lists each candidate's names, in the order offered.
func (s Snapshot) Names() (names [][]string) {
	if s.Taken == nil {
		return nil
	}
	for _, c := range s.Content.Candidates {
		names = append(names, c.Names)
	}
	return names
}
