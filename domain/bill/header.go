package bill

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
	"golang.org/x/text/unicode/norm"
)

// Column is what a column of a bill means.
type Column string

// The columns.
const (
	Day      Column = "day"
	Model    Column = "model"
	Cost     Column = "cost"
	Input    Column = "input"
	Output   Column = "output"
	Currency Column = "currency"
)

// Estimated is the tokens that no provider counted. Only the ledger has it.
const Estimated Column = "estimated"

var columns = [...]Column{Day, Model, Cost, Input, Output, Currency}

var measures = []Column{Input, Output, Cost}

// usualNames are as plain writes them. Of several that name the day or the model, the earliest here counts.
var usualNames = map[Column][]string{
	Day: strings.Fields(`usagedate usageday date day billingdate billdate usagestartdate usagestarttime chargeperiodstart
		startdate starttimeiso starttime timestamp datetime createdat time 日期 账单日期 消费日期 消费时间 时间`),
	Model: strings.Fields(`model modelname modelid modelversion lineitem 模型 模型名称`),
	Cost: strings.Fields(`cost costs totalcost costtotal billedcost amount amountvalue totalamount total charge charges spend
		费用 金额 消费金额 应付金额`),
	Input:    strings.Fields(`inputtokens input prompttokens tokensprompt tokensin totalinputtokens 输入tokens 输入token`),
	Output:   strings.Fields(`outputtokens output completiontokens tokenscompletion tokensout totaloutputtokens 输出tokens 输出token`),
	Currency: strings.Fields(`currency currencycode amountcurrency billingcurrency 币种 货币`),
}

// header says where the columns are.
type header struct {
	places map[Column]int
	width  int
	// day is the day's header, and unit the currency that the cost's header names.
	day, unit string
}

// readHeader has no error for a row that is no header at all.
func readHeader(cells []string, named map[Column]string) (h header, doubt error) {
	h = header{places: map[Column]int{}, width: len(cells)}
	for _, column := range columns {
		places := candidates(cells, column, named[column])
		if len(places) > 0 {
			h.places[column] = places[0]
		}
		if len(places) > 1 {
			doubt = fmt.Errorf("both %.60q and %.60q could be the %s; rename one, or choose with --bill-column %s=NAME", cells[places[0]], cells[places[1]], column, column)
		} else if len(places) == 0 && named[column] != "" {
			doubt = fmt.Errorf("the header has no column %.60q", named[column])
		}
	}
	if !h.complete() {
		return h, nil
	}
	h.day = plain(cells[h.places[Day]])
	if place, ok := h.places[Cost]; ok {
		_, h.unit = splitUnit(cells[place])
	}
	return h, doubt
}

// candidates returns the places that may be the column.
func candidates(cells []string, column Column, named string) (places []int) {
	names := usualNames[column]
	for _, name := range names {
		for i, cell := range cells {
			if bare, _ := splitUnit(cell); named == "" && bare == name || named != "" && plain(cell) == plain(named) {
				places = append(places, i)
			}
		}
		if named != "" || len(places) > 0 && !slices.Contains(measures, column) {
			break
		}
	}
	return places
}

func plain(cell string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(cell))
}

var unitSuffix = regexp.MustCompile(`(?i)^(.+?)(?: in)?[ _(\[]+([a-z]{3}|\p{Sc}|元)[)\] ]*$`)

// splitUnit parts a header such as "Cost (USD)" or "date_utc" into its plain name and its currency.
func splitUnit(cell string) (name, unit string) {
	if found := unitSuffix.FindStringSubmatch(norm.NFKC.String(cell)); found != nil {
		unit = strings.ToUpper(found[2])
		if _, err := currency.ParseISO(unit); err == nil || unit == "UTC" || unit == "RMB" || plain(unit) == "" || unit == "元" {
			return plain(found[1]), unit
		}
	}
	return plain(cell), ""
}

func (h header) has(column Column) bool {
	_, ok := h.places[column]
	return ok
}

func (h header) measures() []Column {
	return slices.DeleteFunc(slices.Clone(measures), func(c Column) bool { return !h.has(c) })
}

func (h header) complete() bool { return h.has(Day) && h.has(Model) && len(h.measures()) > 0 }

func (h header) last() int { return slices.Max(slices.Collect(maps.Values(h.places))) }

func (h header) repeatedBy(cells []string) bool {
	return len(cells) > h.places[Day] && plain(cells[h.places[Day]]) == h.day
}

func (h header) currencyOf(r *row) string {
	return strings.ToUpper(cmp.Or(*r.cell(Currency), currencySign.FindString(*r.cell(Cost)), h.unit))
}
