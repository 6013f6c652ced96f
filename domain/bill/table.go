package bill

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// table is a file that has been read as far as its header.
type table struct {
	*csv.Reader
	header
}

// findTable takes the separator under which some early row is a header.
func findTable(text []byte, named map[Column]string) (table, error) {
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(bytes.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		for range headerWithin {
			cells, _ := reader.Read() // A row that cannot be read is no header.
			if h, err := readHeader(cells, named); err != nil {
				line, _ := reader.FieldPos(0)
				return table{}, fmt.Errorf("line %d: %w", line, err)
			} else if h.complete() {
				return table{reader, h}, nil
			}
		}
	}
	return table{}, errors.New("no header names a day, a model, and a cost or tokens; save it as CSV in UTF-8, " +
		"or name its columns, as in --bill-column 'day=Period;model=Item;cost=Due'")
}

var total = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum|合计|总计|小计)\s*:?$`)

// rows leaves out what holds no charge of its own: blank rows, totals, and the header of a second page.
func (t table) rows() (rows []row, err error) {
	for {
		cells, err := t.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		var r row
		r.number, _ = t.FieldPos(0)
		for i := range cells {
			cells[i] = strings.TrimSpace(norm.NFKC.String(cells[i]))
		}
		first := slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
		if first < 0 || total.MatchString(cells[first]) || t.repeatedBy(cells) {
			continue
		}
		if len(cells) <= t.last() || strings.Join(cells[min(t.width, len(cells)):], "") != "" {
			return nil, fmt.Errorf("line %d: it has %d cells, and the header has %d; quote any cell that holds %q", r.number, len(cells), t.width, t.Comma)
		}
		for column, place := range t.places {
			*r.cell(column) = cells[place]
		}
		if !total.MatchString(*r.cell(Model)) && !total.MatchString(*r.cell(Day)) {
			rows = append(rows, r)
		}
	}
}

func (t table) understand(rows []row, options Options) (b Bill, err error) {
	b.Measures = t.measures()
	if options.Decimal == "" {
		options.Decimal = markShownBy(rows, b.Measures)
	}
	days, err := readDays(rows, options.Dates)
	if err != nil {
		return Bill{}, err
	}
	places := map[[3]string]int{}
	for i := range rows {
		r := &rows[i]
		line := Line{Number: r.number, Day: days[i], Model: *r.cell(Model), Currency: t.currencyOf(r)}
		key := [3]string{line.Day, line.Model, line.Currency}
		if _, seen := places[key]; !seen {
			line.Amounts = Amounts{}
			places[key], b.Lines = len(b.Lines), append(b.Lines, line)
		}
		if err := t.addRow(b.Lines[places[key]].Amounts, r, b.Measures, options.Decimal); err != nil {
			return Bill{}, err
		}
	}
	return b, nil
}

func (t table) addRow(to Amounts, r *row, measures []Column, mark Mark) error {
	for _, measure := range measures {
		if measure == Cost && *r.cell(Cost) == "" {
			return fmt.Errorf("line %d: the cost is empty; write 0 if nothing was charged", r.number)
		}
		amount, err := readNumber(*r.cell(measure), mark, t.Comma)
		if err != nil {
			return r.fault(measure, err.Error())
		}
		if measure != Cost && !amount.IsInt() {
			return r.fault(measure, "is not a whole number of tokens")
		}
		to.add(measure, amount)
	}
	return nil
}
