package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
)

const maxDays = 1100

var usualGroups = []string{"day", "tenant", "workspace", "model", "tool"}

// complete checks a filter, and fills in its defaults.
func complete(f contracts.UsageFilter, now time.Time) (_ contracts.UsageFilter, err error) {
	if err := cmp.Or(problem.Name("tenant", f.Tenant), problem.Name("provider", f.Provider)); err != nil {
		return f, err
	}
	if _, err := time.LoadLocation(f.TimeZone); err != nil || f.TimeZone == "Local" {
		return f, contracts.InvalidArgument("timeZone", "must be a name such as UTC or Asia/Shanghai")
	}
	if f.By, err = groups(f.By); err != nil {
		return f, err
	}
	f.From, f.To, err = days(f.From, f.To, now)
	return f, err
}

func groups(asked []string) ([]string, error) {
	if len(asked) == 0 {
		return usualGroups, nil
	}
	for _, group := range asked {
		if !slices.Contains(contracts.UsageGroups, group) {
			return nil, contracts.InvalidArgument("by", "must list some of "+strings.Join(contracts.UsageGroups, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(contracts.UsageGroups), func(group string) bool { return !slices.Contains(asked, group) }), nil
}

// days end with the present month, and begin with the month in which they end, unless they are given.
func days(from, to string, now time.Time) (first, last string, err error) {
	end, err := day("to", to, time.Date(now.Year(), now.Month()+1, 0, 0, 0, 0, 0, time.UTC))
	if err != nil {
		return "", "", err
	}
	start, err := day("from", from, end.AddDate(0, 0, 1-end.Day()))
	if err == nil && (start.After(end) || !start.AddDate(0, 0, maxDays).After(end)) {
		err = contracts.InvalidArgument("from", fmt.Sprintf("must be within the %d days that end on %s", maxDays, end.Format(time.DateOnly)))
	}
	return start.Format(time.DateOnly), end.Format(time.DateOnly), err
}

func day(field, text string, usual time.Time) (time.Time, error) {
	if text == "" {
		return usual, nil
	}
	parsed, err := time.Parse(time.DateOnly, text)
	if err != nil || parsed.Year() < 2000 {
		return parsed, contracts.InvalidArgument(field, "must be a day such as 2030-01-31")
	}
	return parsed, nil
}
