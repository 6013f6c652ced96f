package choice

// date is a day, with zero for a year or month that was not said.
type date struct{ year, month, day int }

var (
	months      = numbered(1, "january february march april may june july august september october november december")
	shortMonths = numbered(1, "jan feb mar apr may jun jul aug sep oct nov dec")
)

func (o offer) dateAt(t tokens, i int) reference {
	for _, read := range []func(tokens, int) (date, int){isoDate, hanDate, monthFirst, dayFirst} {
		if said, end := read(t, i); end > i {
			return reference{end, byDate, o.on(said)}
		}
	}
	return reference{}
}

func (o offer) on(said date) set {
	return o.where(func(m moment) bool {
		return m.day.day == said.day && said.day > 0 &&
			(said.month == 0 || said.month == m.day.month) && (said.year == 0 || said.year == m.day.year)
	})
}

func isoDate(t tokens, i int) (date, int) {
	year, ok := digits(t.at(i), 4)
	if !ok || !t.is(i+1, "-", "/") || t.at(i+3) != t.at(i+1) {
		return date{}, i
	}
	month, afterMonth := cardinal(t, i+2)
	day, end := cardinal(t, i+4)
	if afterMonth != i+3 || end != i+5 {
		return date{}, i
	}
	return date{year, month, day}, end
}

func hanDate(t tokens, i int) (date, int) {
	var said date
	start := i
	if year, ok := digits(t.at(i), 4); ok && t.at(i+1) == "年" {
		said.year, start = year, i+2
	}
	if month, end := cardinal(t, start); end > start && t.at(end) == "月" {
		said.month, start = month, end+1
	}
	var end int
	// Without a month, 2号 is first of all a position.
	if said.day, end = cardinal(t, start); end == start || said.month == 0 && t.at(end) != "日" {
		return date{}, i
	}
	return said, t.skip(end, "日", "号")
}

func monthFirst(t tokens, i int) (date, int) {
	month := monthOf(t.at(i))
	if month == 0 {
		return date{}, i
	}
	start := t.skip(i+1, "the", ",")
	day, end := dayOfMonth(t, start)
	if end == start {
		return date{}, i
	}
	return withYear(t, end, date{0, month, day})
}

func dayFirst(t tokens, i int) (date, int) {
	day, end := dayOfMonth(t, i)
	if end == i {
		return date{}, i
	}
	if at := t.skip(end, "of"); monthOf(t.at(at)) > 0 {
		return withYear(t, at+1, date{0, monthOf(t[at]), day})
	}
	if _, after := nth(t, i); after > i && t.at(i-2) == "on" && t.at(i-1) == "the" {
		return date{day: day}, end
	}
	return date{}, i
}

func monthOf(word string) int { return max(months[word], shortMonths[word]) }

func dayOfMonth(t tokens, i int) (day, end int) {
	if day, end = nth(t, i); end > i {
		return day, end
	}
	return cardinal(t, i)
}

func withYear(t tokens, end int, said date) (date, int) {
	at := t.skip(end, ",")
	if year, ok := digits(t.at(at), 4); ok && year >= 2000 {
		said.year, end = year, at+1
	}
	return said, end
}
