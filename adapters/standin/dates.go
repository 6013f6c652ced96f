package standin

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// noSuchDate stands for words that name a day which cannot be worked out, such as 2月30日.
const noSuchDate = "?"

const (
	months = "jan feb mar apr may jun jul aug sep oct nov dec"
	month  = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	nth    = `(\d{1,2})(?:st|nd|rd|th)?`
)

var (
	fullDate     = regexp.MustCompile(`(\d{4})[-/年](\d{1,2})[-/月](\d{1,2})`)
	chineseDate  = regexp.MustCompile(numeral + ` ?月 ?` + numeral)
	monthThenDay = regexp.MustCompile(`\b` + month + `\.? (?:the )?` + nth + `\b`)
	dayThenMonth = regexp.MustCompile(`\b` + nth + ` (?:of )?` + month + `\b`)
	inDays       = regexp.MustCompile(numeral + `天[以之]?后|\bin (\w+) days\b`)
	nextWeek     = regexp.MustCompile(`下个?(周|星期|礼拜)|\bnext week\b`)

	nearDays = newVocabulary(
		"3", `大后天`, "2", `后天|\bday after tomorrow\b`, "1", `明[天日早晚]|\btomorrow\b`, "0", `今[天日晚]|\btoday\b`)
	// weekdays count from Monday, with which a Chinese week begins.
	weekdays = newVocabulary(
		"0", `(?:周|星期|礼拜)[一1]|\bmonday`, "1", `(?:周|星期|礼拜)[二2]|\btuesday`, "2", `(?:周|星期|礼拜)[三3]|\bwednesday`,
		"3", `(?:周|星期|礼拜)[四4]|\bthursday`, "4", `(?:周|星期|礼拜)[五5]|\bfriday`, "5", `(?:周|星期|礼拜)[六6]|\bsaturday`,
		"6", `(?:周|星期|礼拜)[日天]|\bsunday`)
)

// dateIn returns the day that the words name as YYYY-MM-DD, or "" if they name none.
func dateIn(words string, today time.Time) string {
	if found := fullDate.FindStringSubmatch(words); found != nil {
		return dateOf(number(found[1]), number(found[2]), number(found[3]))
	}
	m, d, onCalendar := monthAndDay(words)
	days, counted := daysAhead(words, today)
	switch {
	case !onCalendar && !counted:
		return ""
	case today.IsZero():
		return noSuchDate
	case !onCalendar:
		return today.AddDate(0, 0, days).Format(time.DateOnly)
	case m < int(today.Month()) || m == int(today.Month()) && d < today.Day():
		return dateOf(today.Year()+1, m, d)
	}
	return dateOf(today.Year(), m, d)
}

func dateOf(y, m, d int) string {
	date := fmt.Sprintf("%04d-%02d-%02d", y, m, d)
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return noSuchDate
	}
	return date
}

func monthAndDay(words string) (m, d int, named bool) {
	numberOf := func(name string) int { return strings.Index(months, name[:3])/len("jan ") + 1 }
	if found := chineseDate.FindStringSubmatch(words); found != nil {
		return number(found[1]), number(found[2]), true
	}
	if found := dayThenMonth.FindStringSubmatch(words); found != nil {
		return numberOf(found[2]), number(found[1]), true
	}
	if found := monthThenDay.FindStringSubmatch(words); found != nil {
		return numberOf(found[1]), number(found[2]), true
	}
	return 0, 0, false
}

// daysAhead takes a bare weekday to be the next such day after today.
func daysAhead(words string, today time.Time) (days int, named bool) {
	if days, err := strconv.Atoi(nearDays.in(words)); err == nil {
		return days, true
	}
	if weekday, err := strconv.Atoi(weekdays.in(words)); err == nil {
		if days = weekday - (int(today.Weekday())+6)%7; days <= 0 || nextWeek.MatchString(words) {
			days += 7
		}
		return days, true
	}
	if found := inDays.FindStringSubmatch(words); found != nil {
		days = number(found[1] + found[2])
	}
	return days, days > 0 && days < 366
}
