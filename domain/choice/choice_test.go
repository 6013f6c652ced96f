package choice_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/choice"
	"github.com/countersign-engine/countersign/domain/wording"
)

var slots = [][]string{
	{"Dr. Alpha", "甲医生", "08:00", "2027-01-05"},
	{"Dr. Bravo", "乙医生", "09:30", "2027-01-05"},
	{"Dr. Charlie", "丙医生", "14:00", "2027-01-06"},
}

var (
	other       = choice.Reading{}
	unclear     = choice.Reading{Intent: choice.Unclear}
	confirm     = choice.Reading{Intent: choice.Confirm}
	assent      = choice.Reading{Intent: choice.Assent}
	reject      = choice.Reading{Intent: choice.Reject}
	resume      = choice.Reading{Intent: choice.Resume}
	otherPerson = choice.Reading{Intent: choice.OtherPerson}
)

func pick(position int) choice.Reading {
	return choice.Reading{Intent: choice.Pick, Index: position - 1}
}

// table gives, for each reading, utterances parted by "|" or a line break. All labels are model-labelled.
type table map[choice.Reading]string

func entries(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == '|' || r == '\n' || r == '\t' })
}

func (cases table) check(t *testing.T, candidates [][]string) {
	t.Helper()
	for want, list := range cases {
		for _, text := range entries(list) {
			if got := choice.Read(text, candidates); got != want {
				t.Errorf("Read(%q) = %v, want %v", text, got, want)
			}
		}
	}
}

var picks = table{
	pick(1): `one|1.|the first|first one please|第一个|头一个|八点|8 o'clock|at eight|the earliest one|甲|number one`,
	pick(2): `选第二个|第2个|第二个吧|２|2号|就要第二个|我要第二个谢谢|倒数第二个|2|②|選第二個|第二个医生|还是第二个吧|中间那个
		number two|the second one|I'll take the 2nd, please|No. 2|#2|second to last|the second doctor
		Bravo|ＢＲＡＶＯ|dr bravo|Doctor Bravo|乙医生|9:30|09:30|九点半|上午九点半那个|9点30分|half past nine|the 9.30 one
		nine thirty|930|9:30 a.m.|乙医生九点半|2, Dr. Bravo|the one at 9:30|January 5th at 9:30|5号九点半
		can I have the second one please`,
	pick(3): `最后一个|option 3|the last one|下午两点|2 pm|2 in the afternoon|14:00|Dr. Charlie at 2pm|1月6日|January 6th
		the 6th of January|2027-01-06|on the 6th|6号|the afternoon one|下午那个|at 2`,
	unclear: `第四个|0|option 9|第十二个|第一个或第二个|1 or 2|1月5日|January 5th|Dr. Bravo at 3pm|乙医生八点|第一个乙医生|就这个
		that one|the morning one|I want two|I'll take the 2|go back to the first one|倒数第四个`,
	other: `不要第二个|not the second one|第二个不行|第二个看什么病？|第二个呢|第二个吗|the second one?|what does the second one treat?
		第二天|周二|两个人|my second visit|one moment|wait a second|one second|I want one|如果第二个有号就选第二个|要是第二个
		Dr. Zulu|丁医生|5 pm|9:30 pm|下午九点半|1月9日|Dr. Bravo on January 9th|doctor|医生|上午|good morning|thanks Dr. Bravo|乙医生好
		第二个对吧|the second one, right|can I have the second one|the second one at|-2|2.5|13800138000|我要两个|at last|那个|no 2
		九点半了|hold on 2|just one|第二个不错|换这个|hold it|第二个帮我`,
}

var answers = table{
	confirm: `确认|确定|我确认|好的，确认|好的确认|确认预约|确认。| CONFIRM! |ｃｏｎｆｉｒｍ|I confirm|yes, confirm|confirm it|确认，谢谢`,
	reject:  `取消|我要取消|不确认|不要了|算了|不，取消|cancel|Cancel it.|no, cancel|do not confirm|don’t confirm|算了吧`,
	assent:  `yes|ok|OK.|好|好的|是的|对|可以|行|嗯|嗯嗯|yes please|好的，谢谢|go ahead`,
	resume:  `继续|继续刚才的|继续挂号|回到刚才|continue|resume|go back to the registration|back to booking|ok, let's continue`,
	other: `no|不|确认？|confirm?|confirm...|确认吗|不确定|不取消|不要取消|不，确认|no cancel|don't cancel|确认取消|确认一下|请确认|please confirm
		confirm or cancel|confirm but later|thanks|继续吗|不继续|继续咳嗽怎么办|don't continue|back pain`,
}

var persons = table{
	otherPerson: `给我儿子挂号|帮我妈约第二个|替孩子选第二个|是给我老婆的|我妈想约第二个|第二个，给我爸|book it for my son
		the second one for my mother|it's for a friend|on behalf of|can I book for my 5-year-old daughter?|my wife needs an appointment`,
	other: `给我挂号|帮我查一下|for me|for my cough|for my back|my son told me to come|因为我儿子要我来|会传染给孩子吗|我给孩子做饭时烫伤了
		is it safe for my son?|I'm waiting for my wife|not for my son|不是给我儿子挂|on my behalf|can my mother come with me?`,
}

func TestPicks(t *testing.T)       { picks.check(t, slots) }
func TestAnswers(t *testing.T)     { answers.check(t, slots); answers.check(t, nil) }
func TestOtherPerson(t *testing.T) { persons.check(t, slots) }

func TestOtherOffers(t *testing.T) {
	for name, c := range map[string]struct {
		candidates [][]string
		cases      table
	}{
		"none":     {nil, table{other: `2|第二个|that one|9:30`}},
		"one":      {slots[:1], table{pick(1): `就这个|that one|I'll take it|the last one`, assent: `好的`, other: `那个|that|doctor|医生`, unclear: `2`}},
		"nameless": {make([][]string, 12), table{pick(12): `第十二个|twelfth|12|最后一个`, other: `9:30|the earliest`}},
		"too many": {make([][]string, 65), table{other: `2`}},
		"a name twice": {
			[][]string{{"Dr. Bravo", "09:30"}, {"Dr. Bravo", "15:00"}, {"Dr. Alpha", "21:30"}},
			table{unclear: `Bravo|the Bravo one|9:30`, pick(2): `Dr. Bravo at 3pm|Bravo at three`, pick(1): `09:30|Bravo 9:30`},
		},
		"days like positions": {
			[][]string{{"2027-01-02"}, {"2027-01-03"}},
			table{unclear: `2号|the 2nd`, pick(2): `2|第二个|the second one`, pick(1): `on the 2nd|2日`},
		},
		"one day for all": {[][]string{{"2027-01-02"}, {"2027-01-02"}}, table{pick(2): `2号|the 2nd`}},
		"another field": {
			[][]string{{"No Smoking Room", "不吸烟房"}, {"Garden Suite", "张伟老师"}, {"Room 101", "李娜老师"}},
			table{pick(1): `no smoking room`, pick(2): `garden|the garden suite|张伟|张老师`, pick(3): `101|room 101`, other: `no|不|老师|no garden`},
		},
	} {
		t.Run(name, func(t *testing.T) { c.cases.check(t, c.candidates) })
	}
}

var languages = map[wording.Language]string{
	wording.Chinese: `好|选 option 2`,
	wording.English: `confirm|Yes.|the second one|respiratory medicine|Cardiology|I'll take 2|chest pain`,
	"":              `2|ok|OK!|Bravo|bravo|Dr. Bravo|slot-42|9:30|2 pm|patient_1|?|John Smith`,
}

func TestLanguageOf(t *testing.T) {
	for want, list := range languages {
		for _, text := range entries(list) {
			if got, ok := choice.LanguageOf(text); got != want || ok != (want != "") {
				t.Errorf("LanguageOf(%q) = %q, %v, want %q", text, got, ok, want)
			}
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, text := range []string{"我要第二个谢谢", "what does the second one treat", "Dr. Bravo at half past nine, please"} {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				choice.Read(text, slots)
			}
		})
	}
}
