package journal

import (
	"context"
	"iter"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/eventstore/cache"
)

const (
	cacheBytes = 32 << 20
	// entryOverhead stands for the memory that an entry takes beyond its events' bytes.
	entryOverhead = 1 << 10
)

// Entry is an aggregate at one version. Units and the cache share one by its pointer, and never change it.
type Entry[T any] struct {
	State   T
	Stream  uuid.UUID
	Version int
	// Size is the bytes of its events.
	Size int

	epoch *eventstore.Epoch
}

// Repository loads and appends to the aggregates of one kind. Its cache can be out of date and still be
// safe, since a unit asserts every version that it was given.
type Repository[T any] struct {
	kind  Kind[T]
	store *eventstore.Store
	cache cache.Cache[uuid.UUID, *Entry[T]]
}

// NewRepository returns a repository with an empty cache.
func NewRepository[T any](j *Journal, kind Kind[T]) *Repository[T] {
	return &Repository[T]{kind: kind, store: j.Store, cache: cache.New(cache.Options[uuid.UUID, *Entry[T]]{
		Size:  cacheBytes,
		Weigh: func(_ uuid.UUID, e *Entry[T]) int { return kind.weight(e.Size) },
	})}
}

// Load returns the aggregate as the unit has it, at version 0 if it does not exist.
func (r *Repository[T]) Load(ctx context.Context, u *Unit, stream uuid.UUID) (Entry[T], error) {
	if entry, ok := recall[T](u.known, stream); ok {
		return *entry, nil
	}
	entry, cached := r.cached(u, event.Origin{ID: stream})
	return r.take(ctx, u, entry, !cached || u.moved(stream))
}

// Resume is Load for a caller that keeps the aggregate itself, outside the cache, while no content can be taken from it.
func (r *Repository[T]) Resume(ctx context.Context, u *Unit, entry Entry[T]) (Entry[T], error) {
	if !u.Epoch().Continues(entry.epoch) {
		return r.Load(ctx, u, entry.Stream)
	}
	return r.take(ctx, u, &entry, u.moved(entry.Stream))
}

// Follow returns the entry with whatever has been appended since. It is for watching, and not for deciding.
func (r *Repository[T]) Follow(ctx context.Context, entry Entry[T]) (Entry[T], error) {
	err := r.catchUp(ctx, &entry)
	return entry, err
}

func (r *Repository[T]) take(ctx context.Context, u *Unit, entry *Entry[T], behind bool) (Entry[T], error) {
	if behind {
		entry = new(*entry)
		if err := r.catchUp(ctx, entry); err != nil {
			u.fault = err
			return *entry, err
		}
		if r.remember(entry); r.done(entry) {
			u.kept = append(u.kept, knownAs(entry))
		}
	}
	u.assert(entry.Stream, entry.Version)
	u.known = append(u.known, knownAs(entry))
	return *entry, nil
}

func (r *Repository[T]) catchUp(ctx context.Context, entry *Entry[T]) error {
	query := eventstore.Query{Streams: []uuid.UUID{entry.Stream}, AfterVersion: entry.Version, Content: !r.kind.Bare}
	if r.kind.LastOnly {
		version, err := r.store.Version(ctx, entry.Stream)
		if err != nil || version <= entry.Version {
			return err
		}
		query.AfterVersion = version - 1
	}
	f := fold[T]{kind: &r.kind, entry: *entry}
	defer func() { *entry = f.result() }()
	for stored, err := range r.store.Read(ctx, query) {
		if err == nil {
			err = f.add(stored)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Begin is Load for a stream that is probably new. It spares the read by supposing so, until a commit shows otherwise.
func (r *Repository[T]) Begin(ctx context.Context, u *Unit, origin event.Origin) (entry Entry[T], err error) {
	if known, ok := recall[T](u.known, origin.ID); ok {
		entry = *known
	} else {
		cached, _ := r.cached(u, origin)
		if entry, err = r.take(ctx, u, cached, u.moved(origin.ID)); err != nil {
			return entry, err
		}
	}
	if entry.Version == 0 {
		entry.State = r.kind.blank(origin)
	}
	return entry, nil
}

// Append records events under the origin's tenant, trace and subject, and returns the state after them.
func (r *Repository[T]) Append(u *Unit, entry Entry[T], origin event.Origin, events ...event.Event) T {
	return r.Extend(u, entry, origin, events...).State
}

// Extend is Append for a caller that goes on with the entry.
func (r *Repository[T]) Extend(u *Unit, entry Entry[T], origin event.Origin, events ...event.Event) Entry[T] {
	if len(events) == 0 {
		return entry
	}
	if origin.ID, origin.At = entry.Stream, u.Now; entry.Version == 0 {
		entry.State = r.kind.blank(origin)
	}
	for _, e := range events {
		entry.Version++
		entry.Size += u.record(origin, entry.Version, e)
	}
	entry.State = r.kind.Evolve(entry.State, events...)
	shared := new(entry)
	u.known = append(u.known, knownAs(shared))
	u.Then(func() { r.remember(shared) })
	return entry
}

// Each yields the streams' aggregates in the order given, straight from the log. The loop's body must not call the store.
func (r *Repository[T]) Each(ctx context.Context, streams []uuid.UUID) iter.Seq2[Entry[T], error] {
	return func(yield func(Entry[T], error) bool) {
		f := fold[T]{kind: &r.kind}
		for stored, err := range r.store.Read(ctx, eventstore.Query{Streams: streams, ByStream: true, Content: !r.kind.Bare}) {
			if err == nil && stored.Stream != f.entry.Stream {
				if f.entry.Version > 0 && !yield(f.result(), nil) {
					return
				}
				f.entry = Entry[T]{Stream: stored.Stream}
			}
			if err == nil {
				err = f.add(stored)
			}
			if err != nil {
				yield(f.result(), err)
				return
			}
		}
		if f.entry.Version > 0 {
			yield(f.result(), nil)
		}
	}
}

func (r *Repository[T]) cached(u *Unit, origin event.Origin) (*Entry[T], bool) {
	if entry, ok := recall[T](u.kept, origin.ID); ok && r.holdsIn(entry, u.Epoch()) {
		return entry, true
	}
	if entry, ok := r.cache.GetIfPresent(origin.ID); ok && r.holdsIn(entry, u.Epoch()) {
		return entry, true
	}
	return &Entry[T]{State: r.kind.blank(origin), Stream: origin.ID, epoch: u.Epoch()}, false
}

func (r *Repository[T]) holdsIn(entry *Entry[T], epoch *eventstore.Epoch) bool {
	return entry.epoch == epoch || (r.kind.Bare || r.kind.Lasting) && epoch.Continues(entry.epoch)
}

func (r *Repository[T]) done(entry *Entry[T]) bool {
	return r.kind.Done != nil && r.kind.Done(entry.State)
}

func (r *Repository[T]) remember(entry *Entry[T]) {
	r.cache.Replace(entry.Stream, entry, r.done(entry), func(known *Entry[T]) bool {
		return r.holdsIn(known, entry.epoch) && known.Version >= entry.Version
	})
}
