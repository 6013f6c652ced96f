package hospital

import (
	"net/http"
	"slices"
)

// command identifies a write to a status call.
type command struct {
	operation Operation
	id        string
}

// ledger remembers every write and how it ended. Its caller does the locking.
type ledger struct {
	entries  []LedgerEntry
	outcomes map[command]reply
}

func newLedger() *ledger {
	return &ledger{entries: []LedgerEntry{}, outcomes: map[command]reply{}}
}

// record keeps a command's first success, since a refused repeat does not undo it.
func (l *ledger) record(entry LedgerEntry, commandID string, answer reply) {
	l.entries = append(l.entries, entry)
	c := command{entry.Operation, commandID}
	if l.outcomes[c].status != http.StatusOK {
		l.outcomes[c] = answer
	}
}

func (h *Hospital) status(c command) StatusAnswer {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch outcome, received := h.ledger.outcomes[c]; {
	case !received:
		return StatusAnswer{State: StateAbsent}
	case outcome.status == http.StatusOK:
		return StatusAnswer{State: StateSucceeded, Result: outcome.body}
	default:
		return StatusAnswer{State: StateFailed, Result: outcome.body}
	}
}

func (h *Hospital) listLedger(w http.ResponseWriter, _ *http.Request) {
	h.mu.Lock()
	entries := slices.Clone(h.ledger.entries)
	h.mu.Unlock()
	newReply(http.StatusOK, entries).send(w)
}
