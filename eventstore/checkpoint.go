package eventstore

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// CheckpointPrefix begins the text of every checkpoint.
const CheckpointPrefix = "checkpoint-v1:"

const checkpointTime = "20060102t150405.000z"

var (
	checkpointText = regexp.MustCompile(`^` + CheckpointPrefix + `([0-9a-f]{12}):(0|[1-9]\d{0,17}):(\d{8}t\d{6}\.\d{3}z):((?:[0-9a-f]{64})?):([0-9a-f]{128})$`)
	errCheckpoint  = errors.New("a checkpoint is incomplete or damaged")
)

// Checkpoint is a signed statement of where the chain ended at some time. It is for keeping outside the database.
type Checkpoint struct {
	Head
	Installation string
	At           time.Time
	signature    []byte
}

func (c Checkpoint) statement() []byte {
	return fmt.Appendf(nil, "%s%s:%d:%s:%x", CheckpointPrefix, c.Installation, c.Position, c.At.Format(checkpointTime), c.Hash)
}

// String is one word that no format of log escapes, so it can be found in whatever a log shipper wraps it in.
func (c Checkpoint) String() string { return fmt.Sprintf("%s:%x", c.statement(), c.signature) }

// ParseCheckpoint reverses String, in either letter case. It does not check the signature.
func ParseCheckpoint(text string) (c Checkpoint, err error) {
	fields := checkpointText.FindStringSubmatch(strings.ToLower(text))
	if fields == nil {
		return c, errCheckpoint
	}
	// The pattern leaves only the time to go wrong.
	c.Installation = fields[1]
	c.Position, _ = strconv.ParseInt(fields[2], 10, 64)
	c.Hash, _ = hex.DecodeString(fields[4])
	c.signature, _ = hex.DecodeString(fields[5])
	if c.At, err = time.Parse(checkpointTime, fields[3]); err != nil {
		return Checkpoint{}, errCheckpoint
	}
	return c, nil
}

// Installation names the log, in 12 hex digits that stay the same for its life.
func (s *Secrets) Installation() string {
	id := s.Derive("installation")
	return hex.EncodeToString(id[:6])
}

// signingKey comes from the root key, so it takes the key ring to have it, and no rotation changes it.
func (s *Secrets) signingKey() ed25519.PrivateKey {
	seed := s.Derive("checkpoint signing key")
	return ed25519.NewKeyFromSeed(seed[:])
}

// CheckpointKey checks the signature of this installation's checkpoints.
func (s *Secrets) CheckpointKey() ed25519.PublicKey {
	return s.signingKey().Public().(ed25519.PublicKey)
}

// SignedBy reports whether the checkpoint is as the key's owner made it.
func (c Checkpoint) SignedBy(key ed25519.PublicKey) bool {
	return ed25519.Verify(key, c.statement(), c.signature)
}

// Checkpoint signs the end of the chain as the database has it now.
func (s *Store) Checkpoint(ctx context.Context) (Checkpoint, error) {
	head, err := s.Head(ctx)
	c := Checkpoint{Head: head, Installation: s.Installation(), At: time.Now().UTC().Truncate(time.Millisecond)}
	c.signature = ed25519.Sign(s.signingKey(), c.statement())
	return c, err
}

// Position returns that of the log's last event.
func (s *Store) Position(ctx context.Context) (int64, error) {
	head, err := s.Head(ctx)
	return head.Position, err
}

// Head returns the stored end of the chain, and recomputes nothing.
func (s *Store) Head(ctx context.Context) (head Head, err error) {
	err = s.scan(ctx, "select position, hash from countersign.events order by position desc limit 1", nil, &head.Position, &head.Hash)
	if errors.Is(err, pgx.ErrNoRows) {
		return head, nil
	}
	return head, err
}

// Holds reports for each checkpoint whether the log has its hash at its position. That proves something only
// together with Verify, which ties the stored hashes to the events.
func (s *Store) Holds(ctx context.Context, checkpoints ...Checkpoint) ([]bool, error) {
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	positions, hashes := make([]int64, len(checkpoints)), make([][]byte, len(checkpoints))
	for i, c := range checkpoints {
		positions[i], hashes[i] = c.Position, c.Hash
	}
	rows, _ := s.pool.Query(ctx, `
		select c.position = 0 or coalesce(c.hash = (select e.hash from countersign.events e where e.position = c.position), false)
		from unnest($1::bigint[], $2::bytea[]) with ordinality c(position, hash, n) order by c.n`, positions, hashes)
	held, err := pgx.CollectRows(rows, pgx.RowTo[bool])
	return held, Unavailable(err)
}

const (
	checkpointEvery = time.Minute
	// partingWait keeps a database that is away from holding up a stop.
	partingWait = time.Second
)

// EmitCheckpoints logs a checkpoint at once, every minute, and when ctx ends.
func (s *Store) EmitCheckpoints(ctx context.Context) {
	ticker := time.NewTicker(checkpointEvery)
	defer ticker.Stop()
	var last Checkpoint
	for ; ctx.Err() == nil; sleep(ctx, ticker.C) {
		last = s.emitCheckpoint(ctx, last)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingWait)
	defer cancel()
	s.emitCheckpoint(ctx, last)
}

// emitCheckpoint returns the latest checkpoint that this node has emitted.
func (s *Store) emitCheckpoint(ctx context.Context, last Checkpoint) Checkpoint {
	held, lookErr := s.Holds(ctx, last)
	next, err := s.Checkpoint(ctx)
	if err := cmp.Or(lookErr, err); err != nil {
		if !errors.Is(err, context.Canceled) {
			s.logger.Warn("no checkpoint could be made", "error", err)
		}
		return last
	}
	if !held[0] {
		s.logger.Error("the log no longer holds this node's last checkpoint; run countersign verify", "position", last.Position)
	}
	s.logger.Info("checkpoint", "checkpoint", next.String())
	return next
}
