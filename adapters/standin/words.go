package standin

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	asksWhatIsTreated = regexp.MustCompile(`擅长|专长|主治(什么|啥|哪)|[看治](什么|啥|哪些)|介绍|` +
		`\b(what|does|do|can)\b.*\btreats?\b|\bspecial(i[sz]e|i?t[yi])|\bgood at\b|\btell me about\b|\bwho is (dr|doctor|the (\w+ one|first|second|third|last))\b`)
	saysWhatIsTreated = regexp.MustCompile(`擅长|\btreats\b`)
	asksToPay         = regexp.MustCompile(`缴费|交费|付费|付款|交钱|账单|欠费|待缴|\bpay(ing|ment)?\b|\bbills?\b|\bowe\b`)
	asksForSlots      = regexp.MustCompile(`挂.?号|预约|号源|看病|看医生|哪天|有号|\b(appointments?|book|register|slots?|see a doctor)\b|` + anyDay.String() + "|" + anyDoctor.String() + "|" + otherDepartment.String())
	anyDay            = regexp.MustCompile(`哪天都|随便哪天|不限日期|\b(any|another|other) (day|date)`)
	anyDoctor         = regexp.MustCompile(`医生都|随便哪[个位]|不限(医生|职称)|(其他|别的)医生|\b(any|another|other) (doctor|title)`)
	otherDepartment   = regexp.MustCompile(`[骨眼儿妇外]科|口腔科|消化|神经|耳鼻喉|\b(neurology|orthop\w+|pa?ediatric\w*|dentist\w*|gyna?ecology)\b`)
	ordinal           = regexp.MustCompile(`第 ?` + numeral + `|(?:\bnumber |\boption |\bno\. ?|#)(\w+)|\b(\d+)(?:st|nd|rd|th)\b|\b(` + strings.Join(ordinals, "|") + `)\b`)
	lastOne           = regexp.MustCompile(`最后|\blast\b`)

	ordinals  = strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth")
	cardinals = strings.Fields("one two three four five six seven eight nine ten")
)

const numeral = `(\d{1,2}|[一二两三四五六七八九十]{1,3})`

// vocabulary finds the id that some words name. Each group of its pattern stands for the id in the same place.
type vocabulary struct {
	ids     []string
	pattern *regexp.Regexp
}

func newVocabulary(idsAndPatterns ...string) (v vocabulary) {
	var groups []string
	for pair := range slices.Chunk(idsAndPatterns, 2) {
		v.ids, groups = append(v.ids, pair[0]), append(groups, "("+pair[1]+")")
	}
	v.pattern = regexp.MustCompile(strings.Join(groups, "|"))
	return v
}

var negated = regexp.MustCompile(`(不要|不是|不看|不挂|\bnot( an?)? |\binstead of( an?)? )$`)

// in returns the last id that is named and not negated, since people correct themselves as they speak.
func (v vocabulary) in(words string) (id string) {
	const negationBytes = 16
	for _, match := range v.pattern.FindAllStringSubmatchIndex(words, -1) {
		for i := range v.ids {
			if start := match[2+2*i]; start >= 0 && !negated.MatchString(words[max(start-negationBytes, 0):start]) {
				id = v.ids[i]
			}
		}
	}
	return id
}

var (
	departments = newVocabulary(
		"respiratory", `呼吸|肺科|\brespirat|\bpulmonolog|\blungs?\b`,
		"cardiology", `心内|心脏|心血管|\bcardi[oa]|\bheart\b`,
		"dermatology", `皮肤|\bdermatolog|\bskin\b`)
	titles = newVocabulary(
		"associate_chief", `副主任|\b(?:associate|deputy)[ -]chief`,
		"chief", `主任|\bchief`,
		"attending", `主治|\battending\b`)
	doctors = newVocabulary(
		"alpha", `甲(?:医生|大夫)|\balpha\b`, "bravo", `乙(?:医生|大夫)|\bbravo\b`,
		"charlie", `丙(?:医生|大夫)|\bcharlie\b`, "delta", `丁(?:医生|大夫)|\bdelta\b`,
		"echo", `戊(?:医生|大夫)|\becho\b`, "foxtrot", `己(?:医生|大夫)|\bfoxtrot\b`,
		"golf", `庚(?:医生|大夫)|\bgolf\b`, "hotel", `辛(?:医生|大夫)|\bhotel\b`)
	chineseName = map[string]string{
		"alpha": "甲医生", "bravo": "乙医生", "charlie": "丙医生", "delta": "丁医生", "echo": "戊医生", "foxtrot": "己医生", "golf": "庚医生", "hotel": "辛医生",
	}
	departmentOf = map[string]string{
		"alpha": "respiratory", "bravo": "respiratory", "charlie": "respiratory", "delta": "respiratory",
		"echo": "cardiology", "foxtrot": "cardiology", "golf": "dermatology", "hotel": "dermatology",
	}
)

// ordinalIn returns the place in a list of that length which the words name, or 0.
func ordinalIn(words string, length int) int {
	if found := ordinal.FindStringSubmatch(words); found != nil {
		return number(strings.Join(found[1:], ""))
	}
	if lastOne.MatchString(words) {
		return length
	}
	return 0
}

// number reads digits, an English word up to ten or a Chinese numeral up to 99. It returns 0 for anything else.
func number(word string) int {
	if n, err := strconv.Atoi(word); err == nil {
		return n
	}
	if i := max(slices.Index(ordinals, word), slices.Index(cardinals, word)); i >= 0 {
		return i + 1
	}
	digit := func(d string) int { return slices.Index(strings.Split("一二三四五六七八九", ""), d) + 1 }
	if tens, units, found := strings.Cut(word, "十"); found {
		return 10*max(digit(tens), 1) + digit(units)
	}
	return digit(strings.ReplaceAll(word, "两", "二"))
}
