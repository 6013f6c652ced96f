package eventstore

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
)

const (
	// patience bounds how long an append waits for the database.
	patience = 5 * time.Second
	// maxInline is the largest ciphertext written under the log's lock. A larger one is stored beforehand.
	maxInline = 128 << 10
	maxMeta   = 64 << 10
)

// Expect states the version that a stream must be at; 0 means that it does not exist.
type Expect struct {
	Stream  uuid.UUID
	Version int
}

// Exclusion is a key and the stream that holds it.
type Exclusion struct {
	Key, Holder uuid.UUID
}

// Append is one atomic change: all of it is committed if every condition holds, or none of it.
type Append struct {
	// Epoch is the epoch in which the decision began.
	Epoch *Epoch
	// Events may belong to several streams. Each stream's versions must be consecutive.
	Events []Event
	// Asserts are streams that the decision read.
	Asserts []Expect
	// Free are exclusion keys that nobody may hold.
	Free []uuid.UUID
	// Hold and Release need at least one event. Repeating either changes nothing.
	Hold, Release []Exclusion
	// Charges need at least one event too.
	Charges []Charge
	// Change needs one as well. An append that has one is committed on its own.
	Change *Change
}

// Append returns once the change is durable, or with a *StaleError, *HeldError, *OverError or ErrUnavailable.
// With no events it only checks the conditions on versions. A queued append is not abandoned when ctx ends,
// since the caller must learn whether it was committed. The store keeps the events' Meta, which must not change.
func (s *Store) Append(ctx context.Context, a Append) error {
	if err := a.validate(); err != nil {
		return fmt.Errorf("cannot append: %w", err)
	}
	if len(a.Events) == 0 {
		return s.check(ctx, a.Epoch, a.Asserts)
	}
	expects, err := a.expectations()
	if err != nil {
		return err
	}
	p := &pending{Append: a, expects: expects, rows: make([]row, len(a.Events)), done: make(chan error, 1)}
	id := rand.Int64()
	for i := range a.Events {
		if p.rows[i], err = s.seal(ctx, a.Epoch, &a.Events[i]); err != nil {
			return err
		}
		p.rows[i].Envelope, p.rows[i].appendID = &a.Events[i].Envelope, id
		p.size += len(a.Events[i].Meta) + len(p.rows[i].content) + rowOverhead
	}
	return s.committer.submit(p)
}

func (a Append) validate() error {
	outOfRange := func(x Expect) bool { return x.Version < 0 || x.Version > math.MaxInt32 }
	switch {
	case a.Epoch == nil:
		return errors.New("it names no epoch")
	case slices.ContainsFunc(a.Asserts, outOfRange):
		return errors.New("it asserts a version that is out of range")
	case len(a.Events) == 0 && (len(a.Hold)+len(a.Release)+len(a.Charges) > 0 || a.Change != nil):
		return errors.New("it moves an exclusion, a counter or a key without an event")
	}
	return nil
}

// expectations validates the events, so that a bad one never reaches a batch, and lists every version
// that the append depends on.
func (a Append) expectations() ([]Expect, error) {
	expects := append(make([]Expect, 0, len(a.Asserts)+1), a.Asserts...)
	last := make(map[uuid.UUID]int, 1)
	for i := range a.Events {
		e := &a.Events[i]
		if err := e.validate(); err != nil {
			return nil, fmt.Errorf("cannot append %q: %w", e.Type, err)
		}
		if previous, ok := last[e.Stream]; !ok {
			expects = append(expects, Expect{e.Stream, e.Version - 1})
		} else if e.Version != previous+1 {
			return nil, fmt.Errorf("cannot append %q: version %d does not follow %d", e.Type, e.Version, previous)
		}
		last[e.Stream] = e.Version
	}
	return expects, nil
}

func (e *Envelope) validate() error {
	storable := func(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }
	switch {
	case e.Type == "" || !storable(e.Type) || !storable(e.Tenant):
		return errors.New("its type or tenant is not plain text")
	case e.Version < 1 || e.Version > math.MaxInt32 || e.Schema < 1 || e.Schema > math.MaxInt16:
		return errors.New("its version or schema is out of range")
	case e.At.Year() < 1 || e.At.Year() > 9999:
		return errors.New("its time is out of range")
	case len(e.Meta) == 0 || len(e.Meta) > maxMeta:
		return errors.New("its metadata is empty or too large")
	}
	return nil
}

// row is an event on its way into the table.
type row struct {
	*Envelope
	// appendID tells an append's rows from a rival's, after a commit whose reply was lost.
	appendID   int64
	keyID      uuid.UUID
	content    []byte
	blobDigest []byte
	digest     [sha256.Size]byte
}

const rowOverhead = 200

func (r *row) keyColumn() []byte {
	if r.keyID == uuid.Nil {
		return nil
	}
	return r.keyID[:]
}

func (s *Store) seal(ctx context.Context, epoch *Epoch, e *Event) (row, error) {
	var (
		key contentKey
		err error
	)
	if len(e.Content) > 0 {
		key, err = s.keyFor(ctx, epoch, e.Subject)
	}
	if err != nil || len(e.Content) == 0 || !e.Gathered.IsZero() && !e.Gathered.After(key.erasedAt) {
		return row{digest: e.digest(uuid.Nil, nil)}, err
	}
	sealed := key.Seal(nil, nil, e.Content, e.place())
	sum := sha256.Sum256(sealed)
	r := row{keyID: key.id, digest: e.digest(key.id, sum[:])}
	if len(sealed) <= maxInline {
		r.content = sealed
		return r, nil
	}
	r.blobDigest = sum[:]
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err = s.pool.Exec(ctx, "insert into countersign.blobs values ($1, $2, $3, $4)", r.blobDigest, sealed, e.Stream, e.Version)
	return r, Unavailable(err)
}

// check needs no lock: it only asks whether what was read is still the latest.
func (s *Store) check(ctx context.Context, epoch *Epoch, expects []Expect) error {
	asked := newConditions(len(expects))
	asked.expect(expects)
	var stale []int32
	err := s.scan(ctx, "select countersign.stale($1, $2, $3, $4)", []any{pgUUID(epoch.id), epoch.seen.Load(), asked.streams, asked.versions}, &stale)
	switch {
	case err != nil || len(stale) == 0:
		return err
	case stale[0] == epochCondition:
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		return cmp.Or[error](s.renewEpoch(ctx, epoch, false), &StaleError{})
	}
	return &StaleError{Streams: asked.failed(stale, expects)}
}

// Holder returns a stream that holds the exclusion key, or uuid.Nil.
func (s *Store) Holder(ctx context.Context, key uuid.UUID) (uuid.UUID, error) {
	var holder uuid.NullUUID
	err := s.scan(ctx, "select (select holder from countersign.exclusions where key = $1 limit 1)", []any{key}, &holder)
	return holder.UUID, err
}
