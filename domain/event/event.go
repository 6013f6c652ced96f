// Package event is the one codec between typed events and the bytes that the log stores.
package event

import (
	"fmt"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
)

// Name identifies a stored shape. A change that old readers would misread takes a new Schema.
type Name struct {
	Type   string
	Schema int
}

// Event is a pointer to a struct. Its JSON is stored in clear and published as a fact, so it holds only
// ids, codes and keyed digests.
type Event interface {
	Name() Name
}

// Sealer is an event that also has content, in a field that its own JSON leaves out.
type Sealer interface {
	Event
	// Sealed returns a pointer to that field.
	Sealed() any
}

// Origin is what the envelope of a stream's first event says. Later events of the stream repeat its
// Tenant and Subject.
type Origin struct {
	ID      uuid.UUID
	Tenant  string
	Trace   uuid.UUID
	Subject uuid.UUID
	At      time.Time
	// Gathered is not stored. It is the earliest that the content can date from, if that is known, so that
	// work which outlasts its subject's erasure records none.
	Gathered time.Time
}

// Header is what views read from an event of any aggregate.
type Header struct {
	// State is the aggregate's state after the event, if the event sets it.
	State string `json:"state,omitzero"`
	// Due is when the aggregate next needs attention. An event with a State and no Due clears it.
	Due time.Time `json:"dueAt,omitzero"`
	// Wakes is a task board that the event makes due at once.
	Wakes uuid.UUID `json:"wakes,omitzero"`
}

// Head gives access to the header of an event that embeds one.
func (h *Header) Head() *Header { return h }

// Encode returns the event's clear part, and its content if it has any.
func Encode(e Event) (meta, content []byte, err error) {
	if meta, err = json.Marshal(e); err != nil {
		return nil, nil, err
	}
	sealer, ok := e.(Sealer)
	if !ok {
		return meta, nil, nil
	}
	if content, err = json.Marshal(sealer.Sealed()); string(content) == "{}" {
		content = nil
	}
	return meta, content, err
}

// Codec decodes the events of one aggregate.
type Codec map[Name]reflect.Value

// NewCodec takes a blank event of each name.
func NewCodec(events ...Event) Codec {
	codec := make(Codec, len(events))
	for _, e := range events {
		codec[e.Name()] = reflect.ValueOf(e).Elem()
	}
	return codec
}

// Decode reverses Encode. With no content, as after an erasure, the sealed part stays zero.
func (c Codec) Decode(name Name, meta, content []byte) (Event, error) {
	blank, ok := c[name]
	if !ok {
		return nil, fmt.Errorf("schema %d of %s is unknown to this release", name.Schema, name.Type)
	}
	fresh := reflect.New(blank.Type())
	fresh.Elem().Set(blank)
	e := fresh.Interface().(Event)
	err := json.Unmarshal(meta, e)
	if sealer, ok := e.(Sealer); ok && err == nil && len(content) > 0 {
		err = json.Unmarshal(content, sealer.Sealed())
	}
	if err != nil {
		// The parser's message can quote content.
		return nil, fmt.Errorf("a stored %s does not match schema %d", name.Type, name.Schema)
	}
	return e, nil
}
