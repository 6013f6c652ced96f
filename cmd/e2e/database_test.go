package e2e

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

func runSQL(t testing.TB, database, statements string) {
	t.Helper()
	harness.Check(t, harness.Execute(t, database, statements))
}

// cliSQL runs a statement, and returns its one column of text.
func cliSQL(t *testing.T, database, statement string) []string {
	t.Helper()
	conn := harness.Connect(t, database)
	defer conn.Close(t.Context())
	rows := harness.Must(conn.Query(t.Context(), statement))(t)
	return harness.Must(pgx.CollectRows(rows, pgx.RowTo[string]))(t)
}

// allRows returns a digest of each table.
func allRows(t *testing.T, database string) []string {
	t.Helper()
	return cliSQL(t, database, `
		select tablename || md5(query_to_xml(format('select t::text from %I.%I t order by 1', schemaname, tablename), true, false, '')::text)
		from pg_tables where schemaname not in ('pg_catalog', 'information_schema') order by 1`)
}
