package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/countersign-engine/countersign/adapters/localpg"
)

const statementLimit = time.Minute

// postgres is the one server on which every system has a database.
type postgres struct {
	url     *url.URL
	version string
	startup time.Duration // 0 unless it was started here
	pid     int           // the postmaster's, or 0 if it cannot be seen from here
}

// openPostgres uses the server at address, or starts one in dir.
func openPostgres(ctx context.Context, address, dir string, undo *cleanup) (*postgres, error) {
	var startup time.Duration
	if began := time.Now(); address == "" {
		server, err := localpg.Start(ctx, dir)
		if err != nil {
			return nil, err
		}
		undo.onClose(server.Stop)
		address, startup = server.URL(), time.Since(began)
	}
	parsed, err := parseLocalURL(address)
	if err != nil {
		return nil, err
	}
	p := &postgres{url: parsed, startup: startup}
	return p, connected(ctx, address, p.inspect)
}

func parseLocalURL(address string) (*url.URL, error) {
	parsed, urlErr := url.Parse(address)
	config, configErr := pgx.ParseConfig(address)
	if urlErr != nil || configErr != nil || parsed.Scheme == "" || parsed.Query().Has("dbname") {
		return nil, errors.New("--database must be a postgres:// URL with the database as its path")
	}
	local := isLocal(config.Host)
	for _, fallback := range config.Fallbacks {
		local = local && isLocal(fallback.Host)
	}
	if !local {
		return nil, errors.New("--database must be on loopback or a Unix socket")
	}
	return parsed, nil
}

func isLocal(host string) bool {
	return strings.HasPrefix(host, "/") || host == "localhost" || net.ParseIP(host).IsLoopback()
}

func (p *postgres) inspect(ctx context.Context, conn *pgx.Conn) error {
	var durable bool
	err := conn.QueryRow(ctx, `SELECT current_setting('server_version'),
		current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off'`).Scan(&p.version, &durable)
	if err == nil && !durable {
		return errors.New("the database must have fsync and synchronous_commit on")
	}
	p.pid = postmasterOf(int(conn.PgConn().PID()))
	return err
}

// createDatabase returns the URL of an empty database.
func (p *postgres) createDatabase(ctx context.Context, undo *cleanup) (string, error) {
	name := "bench_" + strings.ToLower(rand.Text())
	if err := execute(ctx, p.url.String(), "CREATE DATABASE "+name); err != nil {
		return "", err
	}
	undo.onClose(func() error {
		return execute(context.WithoutCancel(ctx), p.url.String(), "DROP DATABASE "+name+" WITH (FORCE)")
	})
	return p.urlOf(name), nil
}

// keptDatabase returns the URL of a database that outlives the bench.
func (p *postgres) keptDatabase(ctx context.Context, name string) (string, error) {
	const duplicateDatabase = "42P04"
	err := execute(ctx, p.url.String(), "CREATE DATABASE "+name)
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.Code == duplicateDatabase {
		err = nil
	}
	return p.urlOf(name), err
}

func (p *postgres) urlOf(name string) string {
	own := *p.url
	own.Path = "/" + name
	return own.String()
}

func execute(ctx context.Context, address, statement string) error {
	return connected(ctx, address, func(ctx context.Context, conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
		return nil
	})
}

func connected(ctx context.Context, address string, use func(context.Context, *pgx.Conn) error) error {
	ctx, cancel := context.WithTimeout(ctx, statementLimit)
	defer cancel()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return use(ctx, conn)
}
