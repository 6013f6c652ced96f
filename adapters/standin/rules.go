package standin

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

const (
	findSlots       = "find_slots"
	searchDocuments = "search_documents"
	listBills       = "list_bills"
)

// answer is some text or a call, never both.
type answer struct {
	text string
	call function
}

type phrase struct{ en, zh string }

var (
	askDepartment = phrase{"Which department would you like: respiratory medicine, cardiology or dermatology?", "请问您想挂哪个科室？有呼吸科、心内科和皮肤科。"}
	askDoctor     = phrase{"Which doctor do you mean?", "请问您问的是哪位医生？"}
	askDate       = phrase{"I could not work out that date. Which day would you like?", "我没能确定这个日期，请问您想约哪一天？"}
	abilities     = phrase{"I can look for an appointment, say what a doctor treats, or find your unpaid bills.", "我可以帮您查找号源、介绍医生的专长，或查询待缴费用。"}
	cannotLook    = phrase{"I cannot look that up here.", "这里无法查询这项内容。"}
	lookupFailed  = phrase{"I could not look that up just now.", "暂时没能查到。"}
	nothingKnown  = phrase{"I have no information about that doctor.", "没有查到这位医生的介绍。"}
	slotsFound    = phrase{"I found some appointments.", "为您查到了可预约的号源。"}
	othersFound   = phrase{"Nothing matches exactly, but there are other appointments.", "没有完全符合的号源，不过有其他可选的。"}
	noSlots       = phrase{"I found no such appointment.", "没有查到符合条件的号源。"}
	billsFound    = phrase{"I found what is still to be paid.", "为您查到了待缴费用。"}
	noBills       = phrase{"You have no unpaid bills.", "您没有待缴费用。"}
)

func (p phrase) isIn(text string) bool {
	return strings.Contains(text, p.en) || strings.Contains(text, p.zh)
}

func (s situation) say(p phrase) answer {
	if s.chinese {
		return answer{text: p.zh}
	}
	return answer{text: p.en}
}

func (s situation) call(tool, arguments string) answer {
	if !s.offers(tool) {
		return s.say(cannotLook)
	}
	return answer{call: function{tool, arguments}}
}

func (s situation) respond() answer {
	last := s.Messages[len(s.Messages)-1]
	switch {
	case last.Role == "tool":
		return s.say(report(s.lastCall(), last.Content))
	case asksWhatIsTreated.MatchString(s.words):
		return s.describe()
	case asksToPay.MatchString(s.words):
		return s.call(listBills, "{}")
	case s.criteriaIn(s.words, criteria{}) != criteria{} || asksForSlots.MatchString(s.words):
		return s.search()
	}
	return s.say(abilities)
}

func (s situation) search() answer {
	wanted := s.registration.Criteria
	for _, words := range append(s.answering(), s.words) {
		wanted = s.criteriaIn(words, wanted)
	}
	switch {
	case wanted.Department == "" && wanted.Doctor == "" || otherDepartment.MatchString(s.words) && departments.in(s.words) == "":
		return s.say(askDepartment)
	case wanted.Date == noSuchDate:
		return s.say(askDate)
	}
	return s.call(findSlots, encode(wanted))
}

// criteriaIn changes the earlier criteria by what the words say, and keeps those that still hold.
func (s situation) criteriaIn(words string, c criteria) criteria {
	department, title, doctor := departments.in(words), titles.in(words), doctors.in(words)
	switch {
	case doctor != "":
		c.Department, c.Title = "", ""
	case anyDoctor.MatchString(words):
		c.Doctor, c.Title = "", ""
	case department != "" || title != "":
		c.Doctor = ""
	}
	if anyDay.MatchString(words) {
		c.Date = ""
	}
	return criteria{
		Department: cmp.Or(department, departmentOf[doctor], c.Department), Date: cmp.Or(dateIn(words, s.today), c.Date),
		Title: cmp.Or(title, c.Title), Doctor: cmp.Or(doctor, c.Doctor),
	}
}

func (s situation) describe() answer {
	doctor := cmp.Or(doctors.in(s.words), s.doctorPointedAt())
	if doctor == "" {
		return s.say(askDoctor)
	}
	question := phrase{"What does Dr. " + strings.ToUpper(doctor[:1]) + doctor[1:] + " treat?", chineseName[doctor] + "擅长什么"}
	return s.call(searchDocuments, encode(map[string]string{"query": s.say(question).text}))
}

// doctorPointedAt goes by a number, or else takes "this doctor" to be the chosen one or the only one.
func (s situation) doctorPointedAt() string {
	t := s.registration
	number := ordinalIn(s.words, len(t.Candidates))
	var meant []string
	for _, c := range t.Candidates {
		if c.Number == number || number == 0 && (t.Chosen == "" || t.Chosen == c.Label) {
			meant = append(meant, c.Data.DoctorID)
		}
	}
	switch meant = slices.Compact(meant); {
	case len(meant) == 1:
		return meant[0]
	case number == 0:
		return doctors.in(plain(t.Chosen))
	}
	return ""
}

func (s situation) lastCall() function {
	for _, m := range slices.Backward(s.Messages) {
		if len(m.Calls) > 0 {
			return m.Calls[len(m.Calls)-1].Function
		}
	}
	return function{}
}

// report words a tool's result. It lists nothing, since the engine reads out the candidates.
func report(called function, text string) phrase {
	tool := called.Name
	var result struct {
		Error               *string
		Candidates, Relaxed []json.RawMessage
		Passages            []passage
	}
	switch err := json.Unmarshal([]byte(text), &result); {
	case err != nil || result.Error != nil:
		return lookupFailed
	case tool == searchDocuments:
		return quote(result.Passages, doctors.in(plain(called.Arguments)))
	case tool == listBills && len(result.Candidates) == 0:
		return noBills
	case tool == listBills:
		return billsFound
	case tool != findSlots:
		return lookupFailed
	case len(result.Candidates) == 0:
		return noSlots
	case len(result.Relaxed) > 0:
		return othersFound
	}
	return slotsFound
}

type passage struct{ Text string }

// quote gives the first line that says what the doctor treats, since other passages are about other doctors.
func quote(passages []passage, doctor string) phrase {
	for _, p := range passages {
		for line := range strings.SplitSeq(p.Text, "\n") {
			if words := plain(line); doctor != "" && doctors.in(words) == doctor && saysWhatIsTreated.MatchString(words) {
				return phrase{line, line}
			}
		}
	}
	return nothingKnown
}
