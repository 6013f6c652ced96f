// Package money counts cost in whole numbers, so that sums are exact.
package money

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Amount is billionths of a currency's unit.
type Amount int64

const (
	decimals = 9
	// Unit is one dollar, yuan or euro.
	Unit Amount = 1e9
	// MaxPrice keeps the cost of any count of tokens that a provider can report within an Amount.
	MaxPrice = 100_000 * Unit
	million  = 1_000_000
)

var (
	decimal      = regexp.MustCompile(`^(-?\d*)(?:\.(\d+))?$`)
	errNotAmount = errors.New("is not an amount; write digits with at most 9 after the point, such as 12.50")
)

// Parse reads a plain decimal exactly.
func Parse(text string) (Amount, error) {
	parts := decimal.FindStringSubmatch(text)
	if parts == nil || strings.Trim(text, "-") == "" {
		return 0, errNotAmount
	}
	fraction := strings.TrimRight(parts[2], "0")
	if len(fraction) > decimals {
		return 0, errNotAmount
	}
	billionths, err := strconv.ParseInt(parts[1]+fraction+strings.Repeat("0", decimals-len(fraction)), 10, 64)
	if err != nil {
		return 0, errors.New("is too large; the most is 9000000000")
	}
	return Amount(billionths), nil
}

// String writes the amount as a decimal, with no digit lost and no zero to spare.
func (a Amount) String() string {
	sign, size := "", uint64(a)
	if a < 0 {
		sign, size = "-", -size
	}
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%s%d.%09d", sign, size/uint64(Unit), size%uint64(Unit)), "0"), ".")
}

// Price is the cost of a million tokens.
type Price struct {
	Input  Amount `json:"input"`
	Output Amount `json:"output"`
}

// Of returns what the tokens cost, rounded up to a billionth.
func (p Price) Of(input, output int) Amount {
	in, out := Amount(input), Amount(output)
	return in*(p.Input/million) + out*(p.Output/million) + (in*(p.Input%million)+out*(p.Output%million)+million-1)/million
}
