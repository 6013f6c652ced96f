// Package bill reads a provider's bill from CSV, and sets it beside the ledger.
package bill

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxBytes is the size of the largest bill.
	MaxBytes = 32 << 20
	// headerWithin is how many rows may stand above the header.
	headerWithin = 30
)

// Options settle what a file leaves open. Their zero value makes Read refuse whatever is ambiguous.
type Options struct {
	// Columns gives the header of any column that has no usual name.
	Columns map[Column]string
	Decimal Mark
	Dates   Order
}

// Bill is what a provider charged.
type Bill struct {
	Lines []Line
	// Measures are those of Cost, Input and Output that the bill has.
	Measures []Column
}

// Line is what a bill, or the ledger, has for a day and a model.
type Line struct {
	// Number is the first such line in the file.
	Number int
	// Day is written as 2030-01-31.
	Day, Model string
	// Currency is a code or a sign, or empty if the row names none.
	Currency string
	Amounts  Amounts
}

// row is a line before its dates and numbers are understood, which takes the whole file.
type row struct {
	number int
	cells  [len(columns)]string
}

func (r *row) cell(column Column) *string { return &r.cells[slices.Index(columns[:], column)] }

func (r *row) fault(column Column, reason string) error {
	return fmt.Errorf("line %d: the %s %.60q %s", r.number, column, *r.cell(column), reason)
}

// Read returns the lines of a bill. Its error names the line at fault.
func Read(file []byte, options Options) (Bill, error) {
	if len(file) > MaxBytes {
		return Bill{}, fmt.Errorf("it is larger than %d MiB; export fewer days", MaxBytes>>20)
	}
	for column := range options.Columns {
		if !slices.Contains(columns[:], column) {
			return Bill{}, fmt.Errorf("%.60q is no kind of column; use one of %s", column, columns)
		}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file)
	if err != nil {
		return Bill{}, err
	}
	t, err := findTable(lineEnds.ReplaceAll(text, []byte("\n")), options.Columns)
	if err != nil {
		return Bill{}, err
	}
	rows, err := t.rows()
	if err != nil {
		return Bill{}, err
	}
	if len(rows) == 0 {
		return Bill{}, errors.New("it has a header and no rows")
	}
	return t.understand(rows, options)
}

var lineEnds = regexp.MustCompile(`\r+\n|\r`)
