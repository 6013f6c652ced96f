package projections

import (
	"cmp"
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

// pageArguments adds the page's bounds to a query's arguments. They ask for one row too many, which shows
// whether there is another page. With no cursor, the page begins before the given time.
func pageArguments(args pgx.NamedArgs, page contracts.Page, before time.Time) (size int, err error) {
	if size, err = PageSize(page); err != nil {
		return 0, err
	}
	after := Mark{At: cmp.Or(before, endOfTime)}
	if page.Cursor != "" {
		var micros int64
		_, err := fmt.Sscanf(page.Cursor, "%d-%d", &micros, &after.Position)
		if after.At = time.UnixMicro(micros); err != nil || micros < 0 || after.At.After(endOfTime) || after.Cursor() != page.Cursor {
			return 0, ErrCursor
		}
	}
	args["at"], args["position"], args["limit"] = after.At, after.Position, size+1
	return size, nil
}

// PageSize returns how many items a page may have.
func PageSize(page contracts.Page) (int, error) {
	size := cmp.Or(page.Limit, defaultPageSize)
	if size < 1 || size > contracts.MaxPageSize {
		return 0, contracts.InvalidArgument("limit", fmt.Sprintf("must be from 1 to %d", contracts.MaxPageSize))
	}
	return size, nil
}
