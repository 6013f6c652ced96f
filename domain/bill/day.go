package bill

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Order says whether a date such as 01/02/2030 begins with its day or its month.
type Order string

// The orders.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
)

var (
	timeOfDay   = regexp.MustCompile(`(?:[T, ]| at )+\d{1,2}:\d\d.*$`)
	unixSeconds = regexp.MustCompile(`^(\d{10})(?:\d{3})?$`)
	datePart    = regexp.MustCompile(`\d+|[A-Za-z]+`)

	plainLayouts = []string{
		"2006 1 2", "20060102", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2 Jan 06",
		"Mon Jan 2 2006", "Mon 2 Jan 2006", "Monday January 2 2006", "Monday 2 January 2006",
	}
	orderedLayouts = map[Order][]string{DayFirst: {"2 1 2006", "2 1 06"}, MonthFirst: {"1 2 2006", "1 2 06"}}

	errNoDay = errors.New("is not a date such as 2030-01-31, or is not written like the bill's others")
	errOrder = errors.New("may begin with its day or its month; say which with --bill-dates dmy or --bill-dates mdy")
)

// readDays returns each row's day as it is written, whatever time or zone follows it. It reads each date once.
func readDays(rows []row, order Order) (days []string, err error) {
	var dates []string
	known := map[string]string{}
	for i := range rows {
		date := timeOfDay.ReplaceAllString(*rows[i].cell(Day), "")
		if _, seen := known[date]; !seen {
			known[date], dates = "", append(dates, date)
		}
		days = append(days, date)
	}
	order = cmp.Or(order, orderShownBy(dates))
	for _, date := range dates {
		if known[date], err = readDay(date, order); err != nil {
			return nil, rows[slices.Index(days, date)].fault(Day, err.Error())
		}
	}
	for i, date := range days {
		days[i] = known[date]
	}
	return days, nil
}

func readDay(cell string, order Order) (string, error) {
	if found := unixSeconds.FindStringSubmatch(cell); found != nil {
		seconds, _ := strconv.ParseInt(found[1], 10, 64) // Ten digits always fit.
		return time.Unix(seconds, 0).UTC().Format(time.DateOnly), nil
	}
	day := dayUnder(cell, plainLayouts)
	switch {
	case day != "":
	case order != "":
		day = dayUnder(cell, orderedLayouts[order])
	default:
		if day = dayUnder(cell, orderedLayouts[DayFirst]); day != dayUnder(cell, orderedLayouts[MonthFirst]) {
			return "", errOrder
		}
	}
	if day == "" {
		return "", errNoDay
	}
	return day, nil
}

func dayUnder(cell string, layouts []string) string {
	text := strings.Join(datePart.FindAllString(cell, -1), " ")
	for _, layout := range layouts {
		if day, err := time.Parse(layout, text); err == nil {
			return day.Format(time.DateOnly)
		}
	}
	return ""
}

// orderShownBy finds the first date that can be read in only one order.
func orderShownBy(dates []string) Order {
	for _, date := range dates {
		dayFirst, monthFirst := dayUnder(date, orderedLayouts[DayFirst]), dayUnder(date, orderedLayouts[MonthFirst])
		if dayFirst != "" && monthFirst == "" {
			return DayFirst
		} else if monthFirst != "" && dayFirst == "" {
			return MonthFirst
		}
	}
	return ""
}
