package bill

import (
	"cmp"
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Mark is what parts a number's fraction from its whole.
type Mark string

// The marks.
const (
	Point Mark = "point"
	Comma Mark = "comma"
)

const longestNumber = 64

var (
	currencySign = regexp.MustCompile(`[A-Z]{0,2}\p{Sc}|[A-Z]{3}|元`)
	// shapes capture a number's sign, whole part, fraction and exponent.
	shapes = map[Mark]*regexp.Regexp{
		Point: regexp.MustCompile(`^([-+]?)(\d*|[1-9]\d{0,2}(?:[, ']\d{2,3})*[, ']\d{3})(?:\.(\d*))?([eE][-+]?\d{1,2})?$`),
		Comma: regexp.MustCompile(`^([-+]?)(\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,(\d*))?([eE][-+]?\d{1,2})?$`),
	}
	tidy      = strings.NewReplacer("−", "-", "’", "'", "- ", "-")
	ungrouped = strings.NewReplacer(",", "", ".", "", " ", "", "'", "")

	errNoNumber = errors.New("is not a number, or is not written like the bill's others")
	errMark     = errors.New("may have a fraction or thousands; say which with --bill-decimal point or --bill-decimal comma")
)

// readNumber takes an empty cell, or a dash, for nothing charged.
func readNumber(cell string, mark Mark, separator rune) (*big.Rat, error) {
	if whole, err := strconv.ParseInt(cell, 10, 64); err == nil {
		return big.NewRat(whole, 1), nil
	}
	text := bareNumber(cell)
	if cell == "" || text == "-" {
		return new(big.Rat), nil
	}
	if mark != "" {
		return numberUnder(text, mark)
	}
	value, err := numberUnder(text, Point)
	// Where the comma parts cells, it is not what marks a fraction.
	if strings.Contains(text, ",") || strings.Contains(text, ".") && separator != ',' {
		return nil, cmp.Or(err, errMark)
	}
	return value, err
}

// bareNumber drops the currency, and turns an accountant's brackets or trailing minus into a sign.
func bareNumber(cell string) string {
	text := strings.TrimSpace(currencySign.ReplaceAllString(cell, ""))
	if inner, ok := strings.CutPrefix(text, "("); ok && strings.HasSuffix(inner, ")") {
		text = "-" + strings.TrimSpace(strings.TrimSuffix(inner, ")"))
	} else if inner, ok := strings.CutSuffix(text, "-"); ok {
		text = "-" + inner
	}
	return tidy.Replace(text)
}

func numberUnder(text string, mark Mark) (*big.Rat, error) {
	if len(text) > longestNumber {
		return nil, errNoNumber
	}
	if part := shapes[mark].FindStringSubmatch(text); part != nil {
		if value, ok := new(big.Rat).SetString(part[1] + ungrouped.Replace(part[2]) + "." + part[3] + part[4]); ok {
			return value, nil
		}
	}
	return nil, errNoNumber
}

// markShownBy finds the first number that can be read in only one way. Tokens have no fraction.
func markShownBy(rows []row, measures []Column) Mark {
	for _, r := range rows {
		for _, measure := range measures {
			if !strings.ContainsAny(*r.cell(measure), ".,") {
				continue
			}
			fits := func(mark Mark) bool {
				value, err := numberUnder(bareNumber(*r.cell(measure)), mark)
				return err == nil && (measure == Cost || value.IsInt())
			}
			if point, comma := fits(Point), fits(Comma); point && !comma {
				return Point
			} else if comma && !point {
				return Comma
			}
		}
	}
	return ""
}
