package standin

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"
)

var (
	todayLine = regexp.MustCompile(`(?m)^Today is (\d{4}-\d\d-\d\d)`)
	stateLine = regexp.MustCompile(`(?m)^Task state: (.*)$`)
)

// criteria are the arguments of find_slots.
type criteria struct {
	Department string `json:"department,omitempty"`
	Date       string `json:"date,omitempty"`
	Title      string `json:"title,omitempty"`
	Doctor     string `json:"doctor,omitempty"`
}

type candidate struct {
	Number int    `json:"number"`
	Label  string `json:"label"`
	Data   struct {
		DoctorID string `json:"doctorId"`
	} `json:"data"`
}

type task struct {
	Name       string      `json:"name"`
	Criteria   criteria    `json:"criteria"`
	Candidates []candidate `json:"candidates"`
	Chosen     string      `json:"chosen"`
}

// situation is all that the rules go by.
type situation struct {
	request
	// today is zero if the system message does not give it.
	today        time.Time
	registration task
	// words are the patient's latest, in the form that plain gives.
	words   string
	chinese bool
}

func understand(asked request) situation {
	s := situation{request: asked}
	for _, m := range asked.Messages {
		switch m.Role {
		case "system":
			s.readSystem(m.Content)
		case "user":
			s.words = plain(m.Content)
			if strings.ContainsFunc(s.words, unicode.IsLetter) {
				s.chinese = strings.ContainsFunc(s.words, func(r rune) bool { return unicode.Is(unicode.Han, r) })
			}
		}
	}
	return s
}

func (s *situation) readSystem(text string) {
	if found := todayLine.FindStringSubmatch(text); found != nil {
		s.today, _ = time.Parse(time.DateOnly, found[1])
	}
	var state struct {
		Tasks []task `json:"tasks"`
	}
	if found := stateLine.FindStringSubmatch(text); found != nil {
		_ = json.Unmarshal([]byte(found[1]), &state) // What cannot be read is not known.
	}
	for _, t := range state.Tasks {
		if t.Name == "registration" {
			s.registration = t
		}
	}
}

// plain evens out case, width and spacing.
func plain(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(width.Fold.String(strings.ReplaceAll(text, "’", "'")))), " ")
}

func (s situation) offers(tool string) bool {
	return slices.ContainsFunc(s.Tools, func(t call) bool { return t.Function.Name == tool })
}

// answering returns what the patient had said when asked for a department, if the latest words answer that question.
func (s situation) answering() (earlier []string) {
	for i := len(s.Messages) - 2; i > 0 && askDepartment.isIn(s.Messages[i].Content) && s.Messages[i-1].Role == "user"; i -= 2 {
		earlier = append(earlier, plain(s.Messages[i-1].Content))
	}
	slices.Reverse(earlier)
	return earlier
}
