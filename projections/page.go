package projections

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
)

const defaultPageSize = 50

var (
	// ErrCursor refuses a cursor that no answer gave.
	ErrCursor = contracts.InvalidArgument("cursor", "must be the nextCursor of an earlier answer")
	endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
)

// Mark is a row's place in a list that runs from newest to oldest.
type Mark struct {
	At       time.Time
	Position int64
}

// Cursor selects the rows after this one.
func (m Mark) Cursor() string { return fmt.Sprintf("%d-%d", m.At.UnixMicro(), m.Position) }

// marked is a row of a list.
type marked interface{ Cursor() string }

// listing is a query for a list, which takes its rows from {newest}.
type listing struct {
	sql  string
	walk walk
	args pgx.NamedArgs
	// from and before bound the list in time, unless they are zero.
	from, before time.Time
}

// pageOf returns a page of a list, and the cursor of the next if there is one. One row too many shows that.
func pageOf[Row marked](ctx context.Context, v *Views, l listing, page contracts.Page) (rows []Row, next string, err error) {
	size, err := PageSize(page)
	if err != nil {
		return nil, "", err
	}
	after := Mark{At: cmp.Or(l.before, endOfTime)}
	if page.Cursor != "" {
		if after, err = parseMark(page.Cursor); err != nil {
			return nil, "", err
		}
	}
	l.args["from"], l.args["at"], l.args["position"], l.args["limit"] = l.from, after.At, after.Position, size+1
	if rows, err = current(ctx, v, pgx.RowToStructByPos[Row], l.walk.newest(l.sql), l.args); len(rows) > size {
		rows, next = rows[:size], rows[size-1].Cursor()
	}
	return rows, next, err
}

func parseMark(cursor string) (m Mark, err error) {
	var micros int64
	_, err = fmt.Sscanf(cursor, "%d-%d", &micros, &m.Position)
	if m.At = time.UnixMicro(micros); err != nil || micros < 0 || m.At.After(endOfTime) || m.Cursor() != cursor {
		return Mark{}, ErrCursor
	}
	return m, nil
}

// PageSize returns how many items a page may have.
func PageSize(page contracts.Page) (int, error) {
	size := cmp.Or(page.Limit, defaultPageSize)
	if size < 1 || size > contracts.MaxPageSize {
		return 0, contracts.InvalidArgument("limit", fmt.Sprintf("must be from 1 to %d", contracts.MaxPageSize))
	}
	return size, nil
}
