package harness

import (
	"context"
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
)

// Connect returns a connection that is closed when the test ends, if not before.
func Connect(t testing.TB, database string) *pgx.Conn {
	t.Helper()
	conn := Must(pgx.Connect(t.Context(), database))(t)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// Execute runs statements on a connection of their own, and returns what Postgres refused.
func Execute(t testing.TB, database, statements string) error {
	t.Helper()
	conn := Connect(t, database)
	defer conn.Close(t.Context())
	_, err := conn.Exec(t.Context(), statements)
	return err
}

// ProxyDatabase puts a proxy in front of a database, and returns the URL that leads through it.
func ProxyDatabase(t testing.TB, database string) (*Proxy, string) {
	t.Helper()
	direct := Must(pgconn.ParseConfig(database))(t)
	p := NewProxy(t)
	p.leadTo(pgconn.NetworkAddress(direct.Host, direct.Port))
	through := url.URL{Scheme: "postgres", User: url.User(direct.User), Host: p.Address, Path: direct.Database, RawQuery: "sslmode=disable"}
	return p, through.String()
}

// CopyDatabase returns the URL of a copy, which is what restoring a backup gives. No node may be using the original.
func CopyDatabase(t testing.TB, database string) string {
	t.Helper()
	copied := pgtest.Database(t)
	name := pgx.Identifier{Must(pgconn.ParseConfig(copied))(t).Database}.Sanitize()
	conn := Connect(t, database)
	defer conn.Close(t.Context())
	Must(conn.Exec(t.Context(), "drop database "+name))(t)
	Must(conn.Exec(t.Context(), "create database "+name+" template "+pgx.Identifier{conn.Config().Database}.Sanitize()))(t)
	return copied
}
