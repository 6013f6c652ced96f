package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// clientJob is something for a client to do. testdata/client/job.mjs does the same in Node.
type clientJob struct {
	Do, URL, Credential, Renewal, Conversation string
	Search, Pick, Slot, Key                    string
	PatienceMs, SilenceMs                      int
}

// clientOutcome is the state in which the job left its command, or what stopped it.
type clientOutcome struct {
	State, Code, InterruptedKey string
	// Answer is the text of the first turn that was shown.
	Answer string
}

type clientDriver func(*testing.T, clientJob) clientOutcome

func clientInGo(t *testing.T, job clientJob) (outcome clientOutcome) {
	s := &contracts.Session{
		Client: contracts.Client{URL: job.URL, Credential: job.Credential}, Renew: func(context.Context) (string, error) { return job.Renewal, nil },
		Patience: time.Duration(job.PatienceMs) * time.Millisecond, Silence: time.Duration(job.SilenceMs) * time.Millisecond,
	}
	command, err := clientWork(t.Context(), s, job, func(r contracts.Reply) { outcome.Answer = cmp.Or(outcome.Answer, r.Result.Text) })
	outcome.State, outcome.Code = string(command.State), string(contracts.CodeOf(err))
	if interrupted, ok := errors.AsType[*contracts.InterruptedError](err); ok {
		outcome.InterruptedKey = interrupted.Key
	} else if outcome.Code == "" {
		harness.Check(t, err)
	}
	return outcome
}

func clientWork(ctx context.Context, s *contracts.Session, job clientJob, show func(contracts.Reply)) (c contracts.Command, err error) {
	switch job.Do {
	case "hold":
		var options []contracts.Option
		if job.Key != "" {
			options = append(options, contracts.Key(job.Key))
		}
		return s.Prepare(ctx, request("hold_slot", job.Slot), options...)
	case "book":
		if _, err := s.Say(ctx, job.Conversation, contracts.TurnRequest{Text: job.Search}, show); err != nil {
			return c, err
		}
		if _, err := s.Say(ctx, job.Conversation, contracts.TurnRequest{Text: job.Pick}, show); err != nil {
			return c, err
		}
	}
	now, err := s.Recover(ctx, job.Conversation, show)
	if err != nil {
		return c, err
	}
	if c, err = s.Confirm(ctx, now.Commands[len(now.Commands)-1]); err != nil {
		return c, err
	}
	return s.Settle(ctx, c)
}

// clientCase is one patient, whose terminal runs the client under test.
type clientCase struct {
	*regPatient
	drive clientDriver
}

func (c clientCase) run(job clientJob, fate func(clientAttempt)) (clientOutcome, *clientProxy) {
	c.t.Helper()
	proxy := clientProxyTo(c.t, c.URL, fate)
	job.URL, job.Credential, job.Renewal, job.Conversation = proxy.URL, cmp.Or(job.Credential, c.Credential), c.Credential, c.conversation
	job.Search, job.Pick = c.search, c.second
	outcome := c.drive(c.t, job)
	proxy.expectOneKeyEach(c.t)
	return outcome, proxy
}

// book requires two turns, whose first was shown as the engine has it, and one booking.
func (c clientCase) book(job clientJob, fate func(clientAttempt)) *clientProxy {
	c.t.Helper()
	job.Do = "book"
	outcome, proxy := c.run(job, fate)
	turns := harness.Must(c.Turns(c.t.Context(), c.conversation, contracts.Page{}))(c.t).Items
	if len(turns) != 2 || outcome != (clientOutcome{State: "SUCCEEDED", Answer: turns[1].Text}) {
		c.t.Fatalf("after %d turns the outcome is %+v", len(turns), outcome)
	}
	slot := turns[1].SemanticResult.Candidates[1].CandidateID
	c.expectLedger("hold "+slot, "book "+slot)
	return proxy
}

// hold returns the job of holding a free slot, and the ledger's line for that.
func (c clientCase) hold() (clientJob, string) {
	var found hospital.FindSlotsAnswer
	harness.Check(c.t, json.Unmarshal(harness.Must(c.Call(c.t.Context(), "find_slots", contracts.CallRequest{}))(c.t).Result, &found))
	return clientJob{Do: "hold", Slot: asText(c.t, hospital.HoldRequest{SlotID: found.Slots[0].SlotID})}, "hold " + found.Slots[0].SlotID
}

func clientStartsTurn(a clientAttempt) bool { return a.Method == http.MethodPost && a.to("/turns") }

// clientResuming cuts each turn after its first frame, and leaves the attempts to resume it to resume.
func clientResuming(resume func(clientAttempt)) func(clientAttempt) {
	return func(a clientAttempt) {
		switch {
		case clientStartsTurn(a):
			a.passFrames(1, func() {})
		case a.to("/events"):
			resume(a)
		default:
			a.pass()
		}
	}
}

var clientCases = map[string]func(clientCase){
	"every request is cut before it arrives, then after, and streams in mid-frame": func(c clientCase) {
		proxy := c.book(clientJob{}, func(a clientAttempt) {
			switch {
			case a.repeats == 0:
				a.cutBefore()
			case a.to("/events"):
				a.passFrames(3, func() {})
			case a.repeats == 1:
				a.cutAfter()
			default:
				clientResuming(nil)(a)
			}
		})
		proxy.expectAttempts(c.t, "/confirm", 3)
		if resumed := proxy.saw("/events"); resumed[1].Header.Get("Last-Event-ID") != "1" || resumed[2].Header.Get("Last-Event-ID") != "4" {
			c.t.Error("a stream was not resumed from its last whole frame")
		}
	},
	"a stream cannot be resumed": func(c clientCase) {
		c.book(clientJob{}, clientResuming(func(a clientAttempt) { a.answer(http.StatusBadGateway, "", "<h1>Bad gateway</h1>") }))
	},
	"the cursor is refused": func(c clientCase) {
		c.book(clientJob{}, clientResuming(func(a clientAttempt) {
			a.Header.Set("Last-Event-ID", "9999")
			a.pass()
		}))
	},
	"a stream goes silent": func(c clientCase) {
		c.book(clientJob{SilenceMs: 500}, func(a clientAttempt) {
			if clientStartsTurn(a) {
				a.passFrames(1, func() { <-a.Context().Done() })
			}
			a.pass()
		})
	},
	"the token has expired and the hospital's answer is lost": func(c clientCase) {
		c.ward.fault(c.t, hospital.OperationBook, hospital.FaultCommitThenHangUp)
		c.book(clientJob{Credential: "a-token-that-has-expired"}, clientAttempt.pass).expectAttempts(c.t, "/turns", 3)
	},
	"the terminal restarts in mid-turn": func(c clientCase) {
		slot := c.say(c.search).slot(2)
		holding, release := harness.Held(c.ward.ServeHTTP)
		c.ward.instead.Store("/holds", holding)
		for _, err := range c.start(contracts.TurnRequest{Text: c.second}) {
			harness.Check(c.t, err)
			break
		}
		outcome, _ := c.run(clientJob{Do: "recover"}, func(a clientAttempt) {
			if a.to("/events") && a.repeats == 0 {
				release()
			}
			a.pass()
		})
		if outcome.State != "SUCCEEDED" || !strings.Contains(outcome.Answer, "请确认") {
			c.t.Errorf("the outcome is %+v", outcome)
		}
		c.expectLedger("hold "+slot, "book "+slot)
	},
	"it gives up, and its key finds out later": func(c clientCase) {
		job, held := c.hold()
		job.PatienceMs = 600
		outcome, proxy := c.run(job, clientAttempt.cutAfter)
		if job.Key = outcome.InterruptedKey; job.Key == "" || len(proxy.saw("")) > 4 {
			c.t.Fatalf("after %d attempts the outcome is %+v", len(proxy.saw("")), outcome)
		}
		outcome, _ = c.run(job, clientAttempt.pass)
		regExpectSame(c.t, "the outcome", outcome, clientOutcome{State: "SUCCEEDED"})
		c.expectLedger(held)
	},
	"a refusal at the door does not hide an earlier attempt": func(c clientCase) {
		job, held := c.hold()
		outcome, _ := c.run(job, func(a clientAttempt) {
			if a.repeats == 0 {
				a.cutAfter()
			}
			a.Header.Del("Authorization")
			a.pass()
		})
		if outcome.InterruptedKey == "" {
			c.t.Errorf("the outcome is %+v", outcome)
		}
		c.expectLedger(held)
	},
	"it waits as long as it is told": func(c clientCase) {
		job, held := c.hold()
		_, proxy := c.run(job, func(a clientAttempt) {
			if a.repeats > 0 {
				a.pass()
			} else {
				a.answer(http.StatusServiceUnavailable, "1", asText(c.t, contracts.NewProblem(contracts.CodeUnavailable, "")))
			}
		})
		if sent := proxy.saw(""); len(sent) != 2 || sent[1].at.Sub(sent[0].at) < 990*time.Millisecond {
			c.t.Error("it did not wait for a second, and then try again")
		}
		c.expectLedger(held)
	},
	"a refusal is final": func(c clientCase) {
		refusing := func(code contracts.Code, retryAfter string) func(clientAttempt) {
			return func(a clientAttempt) {
				a.answer(contracts.Statuses[code], retryAfter, asText(c.t, contracts.NewProblem(code, "")))
			}
		}
		for code, fate := range map[string]func(clientAttempt){
			"INVALID_ARGUMENT": clientAttempt.pass,
			"BUDGET_EXCEEDED":  refusing(contracts.CodeBudgetExceeded, "1"),
			"RATE_LIMITED":     refusing(contracts.CodeRateLimited, "3600"),
		} {
			outcome, proxy := c.run(clientJob{Do: "hold", Slot: "{}"}, fate)
			regExpectSame(c.t, "the outcome", outcome, clientOutcome{Code: code})
			proxy.expectAttempts(c.t, "", 1)
		}
		c.expectLedger()
	},
}

// clientConform speaks Chinese, so that cuts also fall inside characters.
func clientConform(t *testing.T, drive clientDriver) {
	s := regStart(t, "")
	for name, run := range clientCases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(clientCase{s.admit(t, regLanguages[0], hospital.Options{}), drive})
		})
	}
}

func TestClient_InGoRecovers(t *testing.T) {
	t.Parallel()
	clientConform(t, clientInGo)
}

func TestClient_InGoRejectsAndUndoesThroughLostAnswers(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysCatalog)
	user := s.patient("patient-1")
	proxy := clientProxyTo(t, s.URL, func(a clientAttempt) {
		if a.repeats == 0 {
			a.cutAfter()
		}
		a.pass()
	})
	session := &contracts.Session{Client: contracts.Client{URL: proxy.URL, Credential: user.Credential}}

	unwanted := prepare(t, user, "book", sysBooking("s-1"))
	expectState(t, harness.Must(session.Reject(t.Context(), unwanted.CommandID, contracts.RejectRequest{}))(t), contracts.StateRejected)
	booked := sysDone(t, user, "book", sysBooking("s-2"))
	undo := harness.Must(session.Undo(t.Context(), booked.CommandID))(t)
	expectState(t, undo, contracts.StateSucceeded)

	proxy.expectAttempts(t, "/reject", 2)
	proxy.expectAttempts(t, "/undo", 2)
	proxy.expectOneKeyEach(t)
	s.expectSent(t, booked, undo)
}
