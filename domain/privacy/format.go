package privacy

import (
	"regexp"
	"slices"
	"strings"
)

// format is a way in which numbers of a class are usually written.
type format struct {
	class Class
	// fewest and most count digits.
	fewest, most int
	spelling     *regexp.Regexp
	check        func(digits string) bool
}

// written compiles a pattern for a whole spelling, in which _ is any joint but a comma or a decimal point.
func written(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.ReplaceAll(pattern, "_", `[ )-]`) + `)$`)
}

const (
	china    = `(?:(?:00)?86_?)?`
	province = `(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])`
	monthDay = `(?:0[1-9]|1[0-2])_?(?:0[1-9]|[12]\d|3[01])`
)

var (
	formats = []format{
		{Phone, 11, 15, written(china + `1[3-9]\d(?:_?\d{4}_?\d{4}|,\d{4},\d{4}|_\d{3}_\d{5}|\d_\d{4}_\d{3}|\d_\d{3}_\d{4}|_\d{3}_\d{3}_\d\d|(?:_\d\d){4})`), nil},
		{Phone, 10, 20, written(china + `(?:0(?:10|2\d)(?:_\d{4}_?|[2-9]\d{3})\d{4}|0[3-9]\d\d(?:_\d{7,8}|_?[2-9]\d{2,3}_?\d{4}))(?:-\d{1,4})?`), endsInNoDate},
		{Phone, 10, 11, written(`(?:1_?)?[2-9]\d\d(?:_\d{3}_|\)\d{3})\d{4}`), nil},
		{Phone, 11, 17, written(`00[1-9]\d{0,2}(?:_\d+)+|07\d{3}_\d{3}_?\d{3}`), endsInNoDate},
		{NationalID, 15, 15, written(province + `[0-49]\d{3}_?\d\d_?` + monthDay + `_?\d{3}`), nil},
		{NationalID, 9, 9, written(`[0-8]\d\d_\d\d_\d{4}`), nil},
		{Bankcard, 16, 16, written(`(?:4\d|5[0-8]|2[2-7]|35|9[56])\d\d(?:_?\d{4}){3}`), luhn},
		{Bankcard, 16, 19, written(`6\d{3}(?:(?:_?\d{4}){3}(?:_?\d{1,3})?|\d\d_\d+)`), luhn},
		{Bankcard, 14, 15, written(`3[04678]\d\d(?:_?\d{6}_?\d{4,5}|_\d{4}_\d{4}_\d{2,3})`), luhn},
	}
	residentID = written(province + `\d{4}(?:19|20)\d\d` + monthDay + `\d{3,4}`)
	// notIdentifier is a date, a decimal or a list.
	notIdentifier = written(`(?:19|20)\d\d(?:_?` + monthDay + `(?:\d{4}|\d{6})?|_\d\d?_\d\d?)(?:_.*)?|\d\d?_\d\d?_(?:19|20)\d\d(?:_.*)?|.*[.,].*`)
	finalDate     = regexp.MustCompile(`20[2-3]\d` + strings.ReplaceAll(monthDay, "_?", "") + `$`)
	cueOf         = map[Class]cue{Phone: phoneCue, Bankcard: bankcardCue, NationalID: nationalCue}
)

// classify picks among the readings by the strength of the evidence, and then by length.
func classify(readings []number) (number, bool) {
	for _, evidence := range [...]func(number) Class{proved, announcedInFormat, announced, inFormat} {
		for _, n := range slices.Backward(readings) {
			if n.class = evidence(n); n.class != "" {
				return n, true
			}
		}
	}
	return number{}, false
}

// proved knows a Chinese resident id by its region, date of birth and check digit, however it is written and whatever it is called.
func proved(n number) Class {
	if !n.resident() {
		return ""
	}
	sum := 0
	for _, digit := range n.digits {
		sum = (sum*2 + int(digit-'0')) % 11
	}
	if n.x {
		sum = (sum*2 + 10) % 11
	}
	if sum == 1 || n.cue == idCue || n.x {
		return NationalID
	}
	return ""
}

func (n number) resident() bool {
	return (len(n.digits) == 18 || n.x) && residentID.MatchString(n.digits)
}

func announcedInFormat(n number) Class {
	if n.plus {
		n.cue = phoneCue
	}
	if n.cue < phoneCue {
		return ""
	}
	if class := n.format(); cueOf[class] == n.cue {
		return class
	}
	return ""
}

// announced takes a cue's word for it, so a mistyped or oddly grouped number is caught.
func announced(n number) (class Class) {
	switch count := len(n.digits); {
	case n.coded:
	case n.plus && 9 <= count && count <= 15 && n.cue != ordinaryCue, n.cue == phoneCue && 7 <= count && count <= 15:
		class = Phone
	case n.cue == bankcardCue && 13 <= count:
		class = Bankcard
	case n.cue == nationalCue:
		class = NationalID
	}
	if class == "" || notIdentifier.MatchString(n.spelling) {
		return ""
	}
	return class
}

func inFormat(n number) Class {
	if n.coded || n.cue == ordinaryCue {
		return ""
	}
	return n.format()
}

func (n number) format() Class {
	for _, f := range formats {
		if f.fewest <= len(n.digits) && len(n.digits) <= f.most && f.spelling.MatchString(n.spelling) && (f.check == nil || f.check(n.digits)) {
			return f.class
		}
	}
	return ""
}

// endsInNoDate tells 0930-20270104, a time and a day, from an area code and a number.
func endsInNoDate(digits string) bool { return !finalDate.MatchString(digits) }

func luhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}
