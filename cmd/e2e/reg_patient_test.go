package e2e

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// regWords are what a patient says in one language.
type regWords struct {
	language                                           string
	search, second, third, yes, no, aside, pay, resume string
}

var regLanguages = []regWords{
	{"zh", "明天呼吸科主任医师", "选第二个", "第三个吧", "确认", "取消", "第二个医生擅长什么？", "我要缴费", "继续"},
	{"en", "a chief physician in respiratory medicine tomorrow", "the second one", "number three", "confirm", "cancel", "what does the second one treat?", "I want to pay a bill", "continue"},
}

// regAttribute is in every patient's token.
const regAttribute = "Name-Under-Seal"

// regPatient is a terminal that says what it last showed.
type regPatient struct {
	contracts.Client
	regWords
	t                  *testing.T
	site               *regSite
	ward               *regWard
	name, conversation string
	seen               contracts.Seen
	capabilities       *contracts.Capabilities
}

func (s *regSite) admit(t *testing.T, words regWords, options hospital.Options) *regPatient {
	t.Helper()
	p := &regPatient{regWords: words, t: t, site: s, ward: &regWard{Hospital: hospital.New(options)}, name: fmt.Sprint("patient-", s.patients.Add(1))}
	s.wards.Store(p.name, p.ward)
	p.Client = s.User(kioskSecret, contracts.TokenRequest{User: p.name, Attributes: json.RawMessage(`{"name":"` + regAttribute + `"}`)})
	p.conversation = harness.Must(p.OpenConversation(t.Context(), "registration"))(t).ConversationID
	return p
}

// in picks the text that is in the patient's language.
func (p *regPatient) in(chinese, english string) string {
	if p.language == "zh" {
		return chinese
	}
	return english
}

// regTurn is what a turn's frames said.
type regTurn struct {
	contracts.TurnStarted
	contracts.SemanticResult
	kinds    []contracts.FrameKind
	commands []contracts.Command
	prepared contracts.Command
	view     contracts.Presentation
}

func (r *regTurn) add(t *testing.T, f contracts.Frame) {
	t.Helper()
	r.kinds = append(r.kinds, f.Kind)
	switch f.Kind {
	case contracts.FrameTurnStarted:
		r.TurnStarted = harness.Must(contracts.Decode[contracts.TurnStarted](f))(t)
	case contracts.FrameSemanticResult:
		r.SemanticResult = harness.Must(contracts.Decode[contracts.SemanticResult](f))(t)
	case contracts.FramePresentation:
		r.view = harness.Must(contracts.Decode[contracts.Presentation](f))(t)
	case contracts.FrameCommandPrepared:
		r.prepared = harness.Must(contracts.Decode[contracts.Command](f))(t)
	case contracts.FrameCommandUpdated:
		r.commands = append(r.commands, harness.Must(contracts.Decode[contracts.Command](f))(t))
	default:
	}
}

// slot is the id of the candidate with that number.
func (r regTurn) slot(number int) string { return r.Candidates[number-1].CandidateID }

func (r regTurn) tap(number int) contracts.Interaction {
	return contracts.Interaction{ResultRef: r.ResultRef, ResultVersion: r.ResultVersion, CandidateID: r.slot(number)}
}

func regRead(t *testing.T, frames iter.Seq2[contracts.Frame, error]) (turn regTurn, err error) {
	t.Helper()
	for f, err := range frames {
		if err != nil {
			return turn, err
		}
		turn.add(t, f)
	}
	return turn, nil
}

func (p *regPatient) start(request contracts.TurnRequest, options ...contracts.Option) iter.Seq2[contracts.Frame, error] {
	request.Capabilities = p.capabilities
	return p.StartTurn(p.t.Context(), p.conversation, rand.Text(), request, options...)
}

// send requires the turn to complete, in the patient's language.
func (p *regPatient) send(request contracts.TurnRequest, options ...contracts.Option) regTurn {
	p.t.Helper()
	turn := harness.Must(regRead(p.t, p.start(request, options...)))(p.t)
	if turn.kinds[len(turn.kinds)-1] != contracts.FrameTurnCompleted || strings.ContainsAny(turn.Text, "。？") != (p.language == "zh") {
		p.t.Fatalf("%q got the frames %v and the text %q", request.Text, turn.kinds, turn.Text)
	}
	p.seen = contracts.Seen{ResultVersion: cmp.Or(turn.ResultVersion, p.seen.ResultVersion), Digest: turn.prepared.Digest}
	return turn
}

func (p *regPatient) say(text string, options ...contracts.Option) regTurn {
	p.t.Helper()
	return p.send(contracts.TurnRequest{Text: text, Seen: new(p.seen)}, options...)
}

func (p *regPatient) tap(tap contracts.Interaction) regTurn {
	p.t.Helper()
	return p.send(contracts.TurnRequest{Interaction: &tap})
}

func (p *regPatient) tryTap(tap contracts.Interaction) error {
	return errorOf(regRead(p.t, p.start(contracts.TurnRequest{Interaction: &tap})))
}

// reachBooking searches and picks the second candidate.
func (p *regPatient) reachBooking() (list regTurn, booking contracts.Command) {
	p.t.Helper()
	list = p.say(p.search)
	booking = p.say(p.second).prepared
	expectState(p.t, booking, contracts.StatePrepared)
	return list, booking
}

func (p *regPatient) state() contracts.Conversation {
	p.t.Helper()
	return harness.Must(p.Conversation(p.t.Context(), p.conversation))(p.t)
}

func (p *regPatient) registration() contracts.Task {
	p.t.Helper()
	tasks := p.state().Tasks
	return tasks[slices.IndexFunc(tasks, func(t contracts.Task) bool { return t.Name == "registration" })]
}

func (p *regPatient) expectTask(want contracts.TaskState) {
	p.t.Helper()
	if got := p.registration(); got.State != want {
		p.t.Fatalf("the task is %+v, want %s", got, want)
	}
}

// expectLedger waits for that many writes, and requires exactly these.
func (p *regPatient) expectLedger(want ...string) {
	p.t.Helper()
	harness.Eventually(p.t, fmt.Sprint("the hospital has received ", want), func() bool { return len(p.ward.ledger(p.t)) >= len(want) })
	if got := p.ward.ledger(p.t); !slices.Equal(got, want) {
		p.t.Fatalf("the hospital received %q, want %q", got, want)
	}
}

func (p *regPatient) expectNoWrite() {
	p.t.Helper()
	if commands := p.state().Commands; len(commands) > 0 {
		p.t.Fatalf("the conversation has the commands %+v", commands)
	}
	p.expectLedger()
}

func regExpectSame(t *testing.T, what string, got, want any) {
	t.Helper()
	if got, want := asText(t, got), asText(t, want); got != want {
		t.Errorf("%s: got %s, want %s", what, got, want)
	}
}

// regExpectInOrder allows other items between the wanted ones.
func regExpectInOrder[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	rest := got
	for _, item := range want {
		i := slices.Index(rest, item)
		if i < 0 {
			t.Fatalf("%v does not hold %v in that order", got, want)
		}
		rest = rest[i+1:]
	}
}

// expectReadOut requires every candidate in the text, under its own number.
func (p *regPatient) expectReadOut(turn regTurn) {
	p.t.Helper()
	if len(turn.Candidates) == 0 {
		p.t.Fatalf("no candidates came with %q", turn.Text)
	}
	for i, c := range turn.Candidates {
		expectMentions(p.t, turn.Text, fmt.Sprintf(p.in("第%d个：%s", "%d. %s"), i+1, c.Label))
	}
}

// regDay counts from today in the agent's time zone.
func regDay(later int) string {
	return time.Now().In(time.FixedZone("", 8*60*60)).AddDate(0, 0, later).Format(time.DateOnly)
}

func regCriteria(department string) json.RawMessage {
	return json.RawMessage(fmt.Sprintf(`{"date":%q,"department":%q,"title":"chief"}`, regDay(1), department))
}
