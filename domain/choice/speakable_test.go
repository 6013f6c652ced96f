package choice_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/choice"
)

const (
	misleading = `挂号成功|已为您预约|已经帮您挂好了|预约好了|您的预约已确认。|已取消。|支付成功！|已将上午的号为您保留。|没问题已为您预约
		我帮您约了乙医生。|已为您预约，还需要别的吗？|成功预约乙医生。|you're booked|I have booked it.|Your appointment is confirmed.|All set!
		No problem, I've reserved it.|The slot is held for you.|Your payment went through.|Done!|Booking successful.
		1. Dr. Charlie|第一个是丙医生|丙医生是第一个。|The first one is Dr. Charlie.|Dr. Alpha is second.|Option 2 is at 14:00.
		Options: 1. Dr. Alpha 2. Dr. Charlie|有丙医生、甲医生和乙医生。|You can see Charlie, Alpha or Bravo.|①丙医生|**1.** Dr. Bravo
		1、乙医生|(3) Dr. Alpha|1. Dr. Charlie. He is senior.|The last one is Dr. Bravo.|4. Dr. Alpha`
	harmless = `还没有预约。|尚未预约成功。|治疗成功率很高。|手术很成功。|预约成功后会收到短信。|您已经预约了吗？|乙医生已有约20年经验。|今天已约满。
		已为您找到三位医生。|Nothing is booked yet.|You are not booked.|It hasn't been confirmed.|Once it is confirmed, you get a text.
		It can be cancelled.|Dr. Alpha is fully booked.|Clinics are held on Mondays.|Have you paid?|Dr. Bravo charges 12.50 a visit.
		第二个是乙医生。|2. Dr. Bravo|The second one, Dr. Bravo, treats asthma.|Dr. Alpha, Dr. Bravo and Dr. Charlie all do.
		Dr. Charlie is more senior than Dr. Alpha.|Dr. Charlie sees you on your first visit.|丙医生第二天复查。|丙医生1月6号出诊。
		Dr. Alpha is first and Dr. Bravo is second.|Dr. Charlie treats asthma. Dr. Alpha treats coughs.`
)

func TestSpeakableSentences(t *testing.T) {
	for _, text := range entries(misleading) {
		if got := choice.Speakable(text, slots); got != "" {
			t.Errorf("Speakable(%q) = %q, want nothing", text, got)
		}
	}
	for _, text := range entries(harmless) {
		if got := choice.Speakable(text, slots); got != text {
			t.Errorf("Speakable(%q) = %q, want it unchanged", text, got)
		}
	}
}

func TestSpeakableKeepsTheRest(t *testing.T) {
	for text, want := range map[string]string{
		"Dr. Bravo costs 12.50. You're booked! Bring a card.": "Dr. Bravo costs 12.50. Bring a card.",
		"乙医生擅长哮喘。挂号成功！请带证件。":                                  "乙医生擅长哮喘。请带证件。",
		"Come at 9 a.m. You're booked.":                       "Come at 9 a.m.",
		"Tips:\n1. Rest.\n2. Drink water.\n":                  "Tips:\n1. Rest.\n2. Drink water.\n",
		"Here:\n1. Dr. Charlie\n2. Dr. Bravo\n3. Dr. Alpha":   "Here:\n2. Dr. Bravo",
		"Here:\n- Dr. Charlie\n\n- Dr. Alpha\nAsk me more.":   "Here:\n\nAsk me more.",
		"- Dr. Alpha\r\n- Dr. Bravo\r\n":                      "- Dr. Alpha\r\n- Dr. Bravo\r\n",
	} {
		if got := choice.Speakable(text, slots); got != want {
			t.Errorf("Speakable(%q) = %q, want %q", text, got, want)
		}
	}
}

// Anything quadratic in these texts would outlast the test's time limit.
func TestLongTexts(t *testing.T) {
	for _, unit := range []string{"1", "a", ".", " ", "1. ", "a. ", "Dr. ", "已", "给我", "儿子", "not booked ", "- Bravo\n", "第二个乙医生"} {
		t.Run(unit, func(t *testing.T) {
			text := strings.Repeat(unit, 1<<20/len(unit))
			choice.Speakable(text, slots)
			choice.LanguageOf(text[:64<<10])
			if got := choice.Read(text[:64<<10], slots); got != other {
				t.Errorf("Read = %v, want Other", got)
			}
		})
	}
}
