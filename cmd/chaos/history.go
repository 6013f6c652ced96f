//go:build chaos

package chaos

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
)

// entry is what the checker reads of an event. It comes from the table, so no code of the engine stands between.
type entry struct {
	position int64
	version  int
	kind     string
	at       time.Time
	details
}

type details struct {
	State, Tool, Source, RevocationID string
	By, Target                        struct{ UserRef string }
	Most, Usage                       model.Usage
}

// stream is one aggregate's events.
type stream []*entry

// history is the log, as far as it has been read.
type history struct {
	entries []*entry
	streams map[string]stream
	// open holds the commands, turns and model calls that the engine has yet to finish.
	open map[string]bool
}

func newHistory() *history { return &history{streams: map[string]stream{}, open: map[string]bool{}} }

// readLog reads what has been appended since the last time.
func (r *rig) readLog() *history {
	conn := harness.Connect(r.t, r.database)
	defer conn.Close(r.t.Context())
	rows, _ := conn.Query(r.t.Context(), `
		select position, stream::text, version, type, at, meta from countersign.events where position > $1 order by position`, r.log.head())
	var (
		row  entry
		id   string
		meta []byte
	)
	harness.Must(pgx.ForEachRow(rows, []any{&row.position, &id, &row.version, &row.kind, &row.at, &meta}, func() error {
		return r.log.add(id, row, meta)
	}))(r.t)
	return r.log
}

func (h *history) add(id string, e entry, meta []byte) error {
	if slices.ContainsFunc([]string{command.Kind, turn.Kind, usage.Kind, "access"}, e.of) {
		if err := json.Unmarshal(meta, &e.details); err != nil {
			return err
		}
	}
	h.entries, h.streams[id] = append(h.entries, &e), append(h.streams[id], &e)
	if h.open[id] = true; !h.streams[id].unfinished() {
		delete(h.open, id)
	}
	return nil
}

func (h *history) head() int64 {
	if len(h.entries) == 0 {
		return 0
	}
	return h.entries[len(h.entries)-1].position
}

func (h *history) commands() iter.Seq2[string, stream] {
	return func(yield func(string, stream) bool) {
		for id, s := range h.streams {
			if s[0].of(command.Kind) && !yield(id, s) {
				return
			}
		}
	}
}

func (e *entry) of(kind string) bool { return strings.HasPrefix(e.kind, kind+".") }

// latest returns the event that set the present state.
func (s stream) latest() *entry {
	for _, e := range slices.Backward(s) {
		if e.State != "" {
			return e
		}
	}
	return new(entry)
}

func (s stream) state() contracts.State { return contracts.State(s.latest().State) }

func (s stream) find(kind string) *entry {
	if i := slices.IndexFunc(s, func(e *entry) bool { return e.kind == kind }); i >= 0 {
		return s[i]
	}
	return nil
}

// unfinished leaves out the doubts that only an operator can settle.
func (s stream) unfinished() bool {
	switch latest := s.latest(); latest.State {
	case "PREPARED", "CONFIRMED", "EXECUTING", "RUNNING", "RESERVED":
		return true
	case "UNKNOWN":
		return latest.kind == command.TypeDoubted && s[0].Tool != "blind"
	}
	return false
}
