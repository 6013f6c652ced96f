package eventstore

import "github.com/google/uuid"

// Shred destroys the ciphertext of a stream's first event. Unlike Blank it leaves every node its caches, so it is
// only for content that none of them keeps.
func Shred(stream uuid.UUID) Change {
	return Change{apply: Blank([]Overdue{{Stream: stream, Version: 1}}).apply}
}
