package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
)

// showTimeout leaves room for a slow model.
const showTimeout = 10 * time.Minute

// show is one patient's visit.
type show struct {
	*Demo
	out              io.Writer
	backend, patient contracts.Client
	conversation     string
	// offer is the latest list that was read out, and seen what the patient has been shown.
	offer contracts.SemanticResult
	seen  contracts.Seen
}

// Show books one appointment in a conversation, and a second that times out. It prints what happens and its
// traces, and fails unless the hospital received each booking once.
func (d *Demo) Show(ctx context.Context, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, showTimeout)
	defer cancel()
	s := &show{Demo: d, out: out, backend: d.kiosk()}
	token, err := s.backend.MintToken(ctx, contracts.TokenRequest{User: "patient-1", DeviceID: "kiosk-1"})
	if err != nil {
		return err
	}
	s.patient = s.backend.As(token.Token)
	s.introduce()
	s.heading("A conversation")
	firstTurn, err := s.converse(ctx)
	if err != nil {
		return err
	}
	s.heading("A second booking, by plain commands, which the hospital makes but never answers")
	doubted, err := s.bookInDoubt(ctx)
	if err != nil {
		return err
	}
	if err := s.printTrace(ctx, "the first turn", firstTurn); err != nil {
		return err
	}
	if err := s.printTrace(ctx, "the second booking", doubted.TraceID); err != nil {
		return err
	}
	return s.checkLedger(ctx)
}

func (s *show) say(format string, args ...any) { display.Printf(s.out, format, args...) }

func (s *show) heading(text string) {
	s.say("")
	s.say("%s", text)
}

func (s *show) introduce() {
	if s.standIn != nil {
		s.say("The model is a rule-based stand-in, not a language model. For a real one, give --model-url and --model.")
	} else {
		s.say("The model is %s, at %s.", s.model.Name, s.model.host())
	}
}

func (s *show) printTrace(ctx context.Context, of, id string) error {
	trace, err := s.backend.Trace(ctx, id, "")
	if err != nil {
		return err
	}
	s.heading("The trace of " + of + ", " + id)
	return display.Steps(s.out, trace.Steps)
}

func (s *show) checkLedger(ctx context.Context) error {
	bookings, err := s.countBookings(ctx)
	if err != nil {
		return err
	}
	s.heading(fmt.Sprintf("The hospital's ledger shows %d booking requests for 2 confirmed bookings.", bookings))
	if bookings != 2 {
		return errors.New("the hospital did not receive each booking once")
	}
	return nil
}
