package display

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Table is rows under a header.
type Table struct {
	Columns []Column
	Rows    [][]string
}

// Column is a heading. The cells under it are numbers that the program wrote, or else anybody's text.
type Column struct {
	Name   string
	Number bool
}

// tableOf makes a table whose columns are read from items.
func tableOf[T any](items []T, fields []field[T]) (t Table) {
	t.Rows = make([][]string, len(items))
	for _, f := range fields {
		t.Columns = append(t.Columns, f.Column)
		for i, item := range items {
			t.Rows[i] = append(t.Rows[i], f.cell(item))
		}
	}
	return t
}

type field[T any] struct {
	Column
	cell func(T) string
}

func words[T any](name string, cell func(T) string) field[T] {
	return field[T]{Column{name, false}, cell}
}

func figure[T any](name string, cell func(T) string) field[T] {
	return field[T]{Column{name, true}, cell}
}

// lines has the header first, and no character that is not printable.
func (t Table) lines() [][]string {
	lines := [][]string{nil}
	for _, column := range t.Columns {
		lines[0] = append(lines[0], column.Name)
	}
	for _, row := range t.Rows {
		line := make([]string, len(row))
		for i, cell := range row {
			line[i] = Line(cell)
		}
		lines = append(lines, line)
	}
	return lines
}

// Text writes the table for a terminal, with numbers to the right.
func (t Table) Text(w io.Writer) {
	lines, widths := t.lines(), make([]int, len(t.Columns))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], min(cellsOf(cell), widest))
		}
	}
	for _, line := range lines {
		for i, cell := range line {
			if room := strings.Repeat(" ", max(0, widths[i]-cellsOf(cell))); t.Columns[i].Number {
				line[i] = room + cell
			} else {
				line[i] = cell + room
			}
		}
		Printf(w, "%s", strings.TrimRight(strings.Join(line, "  "), " "))
	}
}

// cellsOf is the room that text takes in a terminal.
func cellsOf(text string) (cells int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			cells++
		}
		cells++
	}
	return cells
}

var formula = regexp.MustCompile(`(^|;)([\s"]*[=+\-@＝＋－＠])`)

// CSV writes the table for a spreadsheet. Text that could start a formula gets an apostrophe, also after a
// semicolon, where some spreadsheets part cells. A byte order mark comes only with text that needs one.
func (t Table) CSV(w io.Writer) error {
	lines, marked := t.lines(), false
	for _, line := range lines {
		for i, cell := range line {
			if !t.Columns[i].Number {
				line[i] = formula.ReplaceAllString(cell, "$1'$2")
			}
			marked = marked || len(cell) != utf8.RuneCountInString(cell)
		}
	}
	if marked {
		lines[0][0] = "\uFEFF" + lines[0][0]
	}
	return csv.NewWriter(w).WriteAll(lines)
}
