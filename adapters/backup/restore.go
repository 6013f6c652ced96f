package backup

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"

	"github.com/countersign-engine/countersign/eventstore"
)

// rootRow is the one row of the table installation, as COPY writes it.
var rootRow = regexp.MustCompile(`(?m)^t\t\\\\x((?:[0-9a-f]{2})+)$`)

// Restore loads a file that Check has passed into an empty database, in one transaction, and returns the end
// of its log. The key ring must open it.
func Restore(ctx context.Context, address, path, keyRing string) (position int64, err error) {
	d, err := connect(ctx, address)
	if err != nil {
		return 0, err
	}
	defer d.Close(ctx)
	hasSchema, err := d.requireEmpty(ctx)
	if err == nil {
		err = d.checkRing(ctx, path, keyRing)
	}
	if err != nil {
		return 0, err
	}
	args := []string{"--single-transaction", "--no-owner", "--no-privileges", "--no-tablespaces", "--dbname=" + d.address}
	if hasSchema {
		// This leaves out the creation of the schema, which its owner may have no right to.
		args = append(args, "--schema="+schema)
	}
	if err := d.run(ctx, "pg_restore", nil, append(args, "--", path)...); err != nil {
		return 0, fmt.Errorf("nothing was restored: %w", err)
	}
	if _, err := d.Exec(ctx, "analyze"); err != nil {
		return 0, err
	}
	return d.position(ctx)
}

// requireEmpty allows an empty schema, and the tables that a provider's extensions put in every database.
func (d database) requireEmpty(ctx context.Context) (hasSchema bool, err error) {
	var table string
	err = d.QueryRow(ctx, `
		select to_regnamespace($1) is not null, coalesce(min(c.oid::regclass::text), '')
		from pg_class c join pg_namespace n on n.oid = c.relnamespace
		where c.relkind in ('r', 'p') and n.nspname !~ '^(pg_|information_schema$)'
			and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')`,
		schema).Scan(&hasSchema, &table)
	if err == nil && table != "" {
		return false, fmt.Errorf("the database is not empty (it has the table %s); restore into a new one", table)
	}
	return hasSchema, err
}

func (d database) checkRing(ctx context.Context, path, keyRing string) error {
	var script bytes.Buffer
	if err := d.run(ctx, "pg_restore", &script, "--data-only", "--schema="+schema, "--table=installation", "--file=-", "--", path); err != nil {
		return fmt.Errorf("cannot read the backup: %w", err)
	}
	row := rootRow.FindSubmatch(script.Bytes())
	if row == nil {
		return errors.New("the file is not a backup of a Countersign database")
	}
	wrapped, _ := hex.DecodeString(string(row[1])) // The pattern takes only hex.
	return eventstore.CheckRing(keyRing, wrapped)
}
