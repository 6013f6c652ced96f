package command

import (
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
)

// Link ties a command to the one that undoes it.
type Link struct {
	Type string    `json:"-"`
	Undo uuid.UUID `json:"undoCommandId"`
}

// Name implements event.Event.
func (e *Link) Name() event.Name { return event.Name{Type: e.Type, Schema: 1} }

// Release ends the time for which a success blocks its equivalents.
type Release struct {
	event.Header
}

// Name implements event.Event.
func (*Release) Name() event.Name { return event.Name{Type: TypeReleased, Schema: 1} }

// success is due when it stops blocking its equivalents, if its tool has it do so.
func (c Command) success(source Source, now time.Time) *Outcome {
	var due time.Time
	if guard := c.Preparation.AfterSuccessMs; guard > 0 {
		due = now.Add(time.Duration(guard) * time.Millisecond)
	}
	return &Outcome{Header: header(Succeeded, due), Type: TypeSucceeded, Source: source}
}

func (c Command) awaitsRelease() bool {
	return c.State == Succeeded && !c.Outcome.Due.IsZero() && !c.Released
}

// Undone reports whether a linked command has succeeded in reversing this one.
func (c Command) Undone() bool { return c.UndoneBy != uuid.Nil }

// LinkUndo names the command that has been prepared to undo a success. Naming it again has no effect.
type LinkUndo struct {
	Undo uuid.UUID
}

func (i LinkUndo) decide(c Command, _ time.Time) (event.Event, error) {
	if c.State != Succeeded {
		return nil, &NotPendingError{State: c.State}
	}
	if c.Undo == i.Undo {
		return nil, nil
	}
	return &Link{Type: TypeUndoPrepared, Undo: i.Undo}, nil
}

// FollowUndo tells a command that its undo has succeeded, or that this success is now disputed.
type FollowUndo struct {
	Undo      uuid.UUID
	Succeeded bool
}

func (i FollowUndo) decide(c Command, _ time.Time) (event.Event, error) {
	switch {
	case i.Succeeded && !c.Undone():
		return &Link{Type: TypeUndone, Undo: i.Undo}, nil
	case !i.Succeeded && c.UndoneBy == i.Undo:
		return &Link{Type: TypeUndoDisputed, Undo: i.Undo}, nil
	}
	return nil, nil
}

func (c Command) linked(e *Link) Command {
	switch e.Type {
	case TypeUndoPrepared:
		c.Undo = e.Undo
	case TypeUndone:
		c.UndoneBy = e.Undo
	case TypeUndoDisputed:
		c.UndoneBy = uuid.Nil
	}
	return c
}
