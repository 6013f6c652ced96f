// Package eventstore keeps a gapless, hash-chained event log in Postgres, with content sealed per subject.
// It knows no aggregate.
package eventstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	connectTimeout = 5 * time.Second
	readers        = 10
	// The committer uses one connection at a time. The rest are for changes, and places for silent ones,
	// which pgx takes 15 s to discard.
	writers = 4
)

// Config says where a store lives.
type Config struct {
	// URL is a Postgres connection string.
	URL string
	// KeyRing is the path of the key ring, which is created only for an empty database.
	KeyRing string
	// Parts are the other tables that the caller will migrate, and Schema the highest of an event that it reads.
	// A database with a later format of either is refused before anything is written. 0 takes any schema.
	Parts  []Part
	Schema int
	// Logger defaults to slog.Default().
	Logger *slog.Logger
}

// Store is one process's handle on the log. It is safe for concurrent use.
type Store struct {
	*Secrets
	pool      *pgxpool.Pool
	ring      atomic.Pointer[ring]
	ringPath  string
	node      uuid.UUID
	logger    *slog.Logger
	committer *committer
	trips     trips
	tail      tail

	epoch    atomic.Pointer[Epoch]
	renewing sync.Mutex
}

// Open connects, proves that the key ring is the database's own, and only then migrates.
func Open(ctx context.Context, config Config) (_ *Store, err error) {
	s := &Store{logger: cmp.Or(config.Logger, slog.Default()), ringPath: config.KeyRing, node: uuid.New()}
	if s.pool, err = s.connect(ctx, config.URL, readers, sessionSQL); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.pool.Close()
		}
	}()
	if err := s.refuseLater(ctx, config); err != nil {
		return nil, err
	}
	if err := s.install(ctx, config.KeyRing); err != nil {
		return nil, err
	}
	if err := s.renewEpoch(ctx, nil, false); err != nil {
		return nil, err
	}
	// The committer has a pool to itself, so that slow reads never hold up a commit.
	writer, err := s.connect(ctx, config.URL, writers, sessionSQL+writerSQL)
	if err != nil {
		return nil, err
	}
	s.committer = startCommitter(s, writer)
	return s, nil
}

func (s *Store) connect(ctx context.Context, url string, size int32, session string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's message can quote a password.
		return nil, errors.New("the database URL is not valid; write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	config.MaxConns = size
	config.ConnConfig.ConnectTimeout = connectTimeout
	// Under a stricter level, the checks after the log's lock would read a snapshot from before it.
	config.ConnConfig.RuntimeParams["default_transaction_isolation"] = "read committed"
	config.ConnConfig.RuntimeParams["application_name"] = "countersign"
	config.ConnConfig.Tracer = &s.trips
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		_, err := conn.Exec(ctx, session)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("cannot reach the database: %w", err)
	}
	return pool, nil
}

// sessionSQL keeps a plan that was made for a small table good for a large one: a prepared statement keeps its plan
// until the next ANALYZE, however much the table grows. It also overrides a default under which a crash could
// lose a key that is already in use, and leaves a stricter setting alone.
const sessionSQL = `
	set enable_seqscan = off; set enable_bitmapscan = off; set jit = off;
	select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off';`

// writerSQL has what the append function needs. As the function's own settings they would be paid for at each commit.
const writerSQL = "set plan_cache_mode = force_generic_plan; set lock_timeout = '2s'"

// Pool gives projections their connections.
func (s *Store) Pool() *pgxpool.Pool { return s.pool }

// Query gives read the rows of a statement whose best plan is the same for any arguments. Postgres would otherwise
// plan it at each call, which takes longer than running it.
func (s *Store) Query(ctx context.Context, sql string, arguments []any, read func(pgx.Rows) error) error {
	statements := new(pgx.Batch)
	statements.Queue("select set_config('plan_cache_mode', 'force_generic_plan', true)")
	statements.Queue(sql, arguments...)
	results := s.pool.SendBatch(ctx, statements)
	defer results.Close() // Even a panic in read gives the connection back.
	if _, err := results.Exec(); err != nil {
		return Unavailable(err)
	}
	rows, _ := results.Query()
	defer rows.Close()
	err := read(rows)
	rows.Close()
	return Unavailable(cmp.Or(err, rows.Err(), results.Close()))
}

// scan asks a query that gives one row, within the usual patience.
func (s *Store) scan(ctx context.Context, sql string, arguments []any, into ...any) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return Unavailable(s.pool.QueryRow(ctx, sql, arguments...).Scan(into...))
}

// Commits counts the batches that this process has committed.
func (s *Store) Commits() int64 { return s.committer.commits.Load() }

// Close answers the appends that are queued, then disconnects.
func (s *Store) Close() {
	s.committer.stop()
	s.pool.Close()
}
