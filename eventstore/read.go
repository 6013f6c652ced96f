package eventstore

import (
	"cmp"
	"context"
	_ "embed"
	"iter"
	"math"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

//go:embed sql/read.sql
var readSQL string

const readTimeout = 10 * time.Second

// Query selects events from some streams.
type Query struct {
	Streams       []uuid.UUID
	AfterVersion  int
	AfterPosition int64
	// Spans, if there are any, has one for each stream.
	Spans []Span
	// Content unseals each event's content.
	Content bool
	// ByStream yields stream after stream, in the order given, in place of the log's order.
	ByStream bool
	// Limit bounds the number of events, unless it is 0.
	Limit int
}

// Span is a stream's events from one version to another.
type Span struct{ First, Last int32 }

// Read yields the selected events. An error ends the sequence. The loop's body holds a connection, so it
// must not call the store.
func (s *Store) Read(ctx context.Context, q Query) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		if err := s.read(ctx, q, func(e Event) bool { return yield(e, nil) }); err != nil {
			yield(Event{}, err)
		}
	}
}

func (s *Store) read(ctx context.Context, q Query, yield func(Event) bool) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if q.Limit == 0 {
		q.Limit = math.MaxInt32
	}
	q.AfterVersion = min(q.AfterVersion, math.MaxInt32)
	var firsts, lasts []int32
	for _, span := range q.Spans {
		firsts, lasts = append(firsts, span.First), append(lasts, span.Last)
	}
	var (
		failure error
		stopped bool
	)
	arguments := []any{pgUUIDs(q.Streams), q.AfterVersion, q.Content, q.AfterPosition, q.ByStream, q.Limit, firsts, lasts}
	err := s.Query(ctx, readSQL, arguments, func(rows pgx.Rows) error {
		failure = s.yieldRows(rows, q.Content, func(e Event) bool {
			stopped = !yield(e)
			return !stopped
		})
		return nil
	})
	if stopped {
		return nil
	}
	return cmp.Or(failure, err)
}

func (s *Store) yieldRows(rows pgx.Rows, content bool, yield func(Event) bool) error {
	var (
		envelope        Envelope
		hasContent      bool
		wrapped, sealed []byte
		opener          = opener{Store: s}
	)
	targets := append(envelope.targets(), &hasContent, &wrapped, &sealed)
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return Unavailable(err)
		}
		e := Event{Envelope: envelope}
		if content && hasContent {
			if err := opener.unseal(&e, wrapped, sealed); err != nil {
				return err
			}
		}
		if !yield(e) {
			return nil
		}
	}
	return Unavailable(rows.Err())
}

// Version returns the version of a stream's last event, or 0 if it has none.
func (s *Store) Version(ctx context.Context, stream uuid.UUID) (version int, err error) {
	const lastSQL = "select coalesce((select version from countersign.events where stream = $1 order by version desc limit 1), 0)"
	err = s.scan(ctx, lastSQL, []any{pgUUID(stream)}, &version)
	return version, err
}
