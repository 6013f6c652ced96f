package choice

// period is a part of the day, in hours.
type period struct {
	words    phrases
	from, to int
}

func (p period) holds(minute int) bool { return minute >= p.from*60 && minute < p.to*60 }

var (
	wholeDay = period{nil, 0, 24}
	periods  = []period{
		{newPhrases(`morning|in the morning|上午|早上|早晨`), 0, 12},
		{newPhrases(`中午`), 11, 14},
		{newPhrases(`afternoon|in the afternoon|下午`), 12, 19},
		{newPhrases(`evening|in the evening|at night|晚上|傍晚`), 17, 24},
	}
	// Halves are read only after an hour, where "am" is no verb.
	halves = append([]period{{newPhrases(`am|a.m.`), 0, 12}, {newPhrases(`pm|p.m.`), 12, 24}}, periods...)
)

func periodAt(t tokens, i int, among []period) (period, int) {
	for _, p := range among {
		if end := p.words.end(t, i); end > i {
			return p, end
		}
	}
	return wholeDay, i
}

// timeAt reads a time of day, or a part of the day as a hint.
func (o offer) timeAt(t tokens, i int) reference {
	during, start := periodAt(t, i, periods)
	hour, minute, end := clockTime(t, start)
	if end == start {
		hour, end = cardinal(t, start)
		minute = 0
		if _, after := periodAt(t, end, halves); after == end && (t.at(i-1) != "at" || !isDigitsOrWord(t.at(start))) {
			end = start
		}
	}
	switch {
	case end == i:
		return reference{}
	case end == start:
		return reference{end, byHint, o.where(func(m moment) bool { return during.holds(m.minute) })}
	case start == i:
		during, end = periodAt(t, end, halves)
	}
	// A leading zero is the 24-hour clock, unless the half of the day is given too.
	if t[start][0] == '0' && during.words == nil {
		during.to = 12
	}
	return reference{end, byTime, o.at(hour, minute, during)}
}

func isDigitsOrWord(token string) bool { return isDigits(token) || isWord(token) }

// at returns the candidates at a time. An hour up to twelve may be in either half of the day.
func (o offer) at(hour, minute int, during period) set {
	const halfDay = 12 * 60
	said := hour*60 + minute
	return o.where(func(m moment) bool {
		return during.holds(m.minute) && (m.minute == said || hour >= 1 && hour <= 12 && m.minute%halfDay == said%halfDay)
	})
}

// clockTime reads the forms that can only be a time. The minute is negative in "quarter to ten".
func clockTime(t tokens, i int) (hour, minute, end int) {
	for _, read := range []func(tokens, int) (int, int, int){digitalTime, hanTime, relativeTime, spokenTime} {
		if hour, minute, end = read(t, i); end > i && hour <= 24 && minute < 60 {
			return hour, minute, end
		}
	}
	return 0, 0, i
}

func digitalTime(t tokens, i int) (hour, minute, end int) {
	if minute, ok := digits(t.at(i+2), 2); ok && t.at(i+1) == ":" {
		if hour, end = cardinal(t, i); end == i+1 && hour < 24 && minute < 60 {
			return hour, minute, i + 3
		}
	}
	return 0, 0, i
}

func hanTime(t tokens, i int) (hour, minute, end int) {
	hour, end = cardinal(t, i)
	if end == i || !t.is(end, "点", "时") {
		return 0, 0, i
	}
	end++
	switch {
	case t.at(end) == "半":
		return hour, 30, t.skip(end+1, "钟")
	case t.is(end, "钟", "整"):
		return hour, 0, end + 1
	}
	start := t.skip(end, "零")
	minute, after := cardinal(t, start)
	switch {
	case after > start && t.at(after) == "刻":
		return hour, minute * 15, after + 1
	case after > start:
		return hour, minute, t.skip(after, "分")
	case t[i] == "一" && t.is(i-1, "要", "来", "好"):
		// Here 一点 is "a little".
		return 0, 0, i
	}
	return hour, 0, end
}

func relativeTime(t tokens, i int) (hour, minute, end int) {
	minute, end = cardinal(t, i)
	if quarter := t.skip(i, "a"); t.at(quarter) == "quarter" {
		minute, end = 15, quarter+1
	} else if t.at(i) == "half" {
		minute, end = 30, i+1
	}
	// "9 to 10" is a range, and so may be "10 to 11".
	if end == i || minute%5 != 0 || !t.is(end, "past", "after", "to") || t.at(end) == "to" && minute <= 10 {
		return 0, 0, i
	}
	if t.at(end) == "to" {
		minute = -minute
	}
	hour, after := cardinal(t, end+1)
	if after == end+1 {
		return 0, 0, i
	}
	return hour, minute, after
}

func spokenTime(t tokens, i int) (hour, minute, end int) {
	if t.is(i, "noon", "midday") {
		return 12, 0, i + 1
	}
	if length := len(t.at(i)); length == 3 || length == 4 {
		if n, ok := digits(t[i], length); ok {
			return n / 100, n % 100, i + 1
		}
	}
	if hour, end = cardinal(t, i); end == i || isHanzi(t[i]) {
		return 0, 0, i
	}
	if t.at(end) == "oclock" || t.at(end) == "o" && t.at(end+1) == "clock" {
		return hour, 0, t.skip(end, "o") + 1
	}
	start := t.skip(end, "oh")
	if minute, after := cardinal(t, start); after > start && (minute >= 10 || start > end || t[start] == "00") {
		return hour, minute, after
	}
	return 0, 0, i
}
