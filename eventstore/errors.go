package eventstore

import (
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgconn"
)

// ErrUnavailable means that the database gave no answer. An append that ends so may have been committed.
var ErrUnavailable = errors.New("the event store is unavailable")

// StaleError means that a decision rested on versions, or on an epoch, that no longer hold. Nothing was written.
type StaleError struct {
	// Streams is empty when the epoch ended.
	Streams []uuid.UUID
}

func (e *StaleError) Error() string {
	return fmt.Sprintf("the log has moved on (streams %v)", e.Streams)
}

// HeldError means that an exclusion key that had to be free is held. Nothing was written.
type HeldError struct {
	Key uuid.UUID
}

func (e *HeldError) Error() string { return "an exclusion is held" }

// Unavailable marks a failed database call as ErrUnavailable. It returns nil for nil.
func Unavailable(err error) error {
	if err == nil || errors.Is(err, ErrUnavailable) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

const (
	classDataError  = "22"
	classConstraint = "23"
	classLimit      = "54"
	lockTimedOut    = "55P03"
)

// rolledBack returns the SQLSTATE of an error that the server raised and survived, which proves that the
// statement was not committed. A fatal error or a lost connection proves nothing.
func rolledBack(err error) (state string, ok bool) {
	raised, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || raised.SeverityUnlocalized != "ERROR" {
		return "", false
	}
	return raised.Code, true
}

func causedByData(state string) bool {
	class := state[:2]
	return class == classDataError || class == classConstraint || class == classLimit
}
