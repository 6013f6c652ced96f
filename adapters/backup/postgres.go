// Package backup copies the database to a file and back, with pg_dump and pg_restore.
package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/adapters/localpg"
)

const (
	schema         = "countersign"
	connectTimeout = 5 * time.Second
)

// database is a connection, with what a client program needs to make its own.
type database struct {
	*pgx.Conn
	// address has no password, since every local user can read a program's arguments.
	address string
}

func connect(ctx context.Context, address string) (database, error) {
	public, badURL := url.Parse(address)
	config, err := pgx.ParseConfig(address)
	if badURL != nil || err != nil || !strings.HasPrefix(public.Scheme, "postgres") {
		// A parser's message can quote a password.
		return database{}, errors.New("the database URL is not valid; write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	if public.User != nil {
		public.User = url.User(public.User.Username())
	}
	public.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(public.RawQuery, "&"), func(pair string) bool {
		return strings.HasPrefix(pair, "password=")
	}), "&")
	config.ConnectTimeout = connectTimeout
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return database{}, fmt.Errorf("cannot reach the database: %w", err)
	}
	return database{conn, public.String()}, nil
}

// run runs a client program of the server's version.
func (d database) run(ctx context.Context, name string, output io.Writer, args ...string) error {
	var major int
	if _, err := fmt.Sscanf(d.PgConn().ParameterStatus("server_version"), "%d", &major); err != nil {
		return fmt.Errorf("cannot tell the server's version: %w", err)
	}
	path, err := localpg.Program(ctx, name, major)
	if err != nil {
		return err
	}
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, path, append([]string{"--no-password"}, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "PGPASSWORD="+d.Config().Password), output, &complaint
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s failed (%w): %.500s", name, err, complaint.String())
	}
	return nil
}

func (d database) position(ctx context.Context) (position int64, err error) {
	err = d.QueryRow(ctx, "select coalesce(max(position), 0) from countersign.events").Scan(&position)
	return position, err
}
