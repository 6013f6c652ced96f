package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
)

const showTimeout = time.Minute

// show is one patient's visit.
type show struct {
	*Demo
	out              io.Writer
	backend, patient contracts.Client
	trace            string
}

// Show books two appointments, the second of which times out, and prints what happens and its trace.
// It fails unless the hospital received each booking once.
func (d *Demo) Show(ctx context.Context, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, showTimeout)
	defer cancel()
	s := &show{Demo: d, out: out, backend: contracts.Client{URL: d.URL, Credential: d.ClientSecret}, trace: event.TraceText(uuid.New())}
	slots, err := s.search(ctx)
	if err != nil {
		return err
	}
	s.say("")
	s.say("A booking")
	if _, err := s.book(ctx, slots[0], contracts.StateSucceeded); err != nil {
		return err
	}
	s.say("")
	s.say("A second booking, which the hospital makes but never answers")
	if err := s.bookInDoubt(ctx, slots[1]); err != nil {
		return err
	}
	return s.report(ctx)
}

func (s *show) say(format string, args ...any) { display.Printf(s.out, format, args...) }

func (s *show) search(ctx context.Context) ([]hospital.Slot, error) {
	token, err := s.backend.MintToken(ctx, contracts.TokenRequest{User: "patient-1", DeviceID: "kiosk-1"})
	if err != nil {
		return nil, err
	}
	s.patient = s.backend.As(token.Token)
	query := contracts.CallRequest{Arguments: mustJSON(hospital.FindSlotsRequest{Department: "respiratory", Title: "chief"})}
	found, err := s.patient.Call(ctx, "find_slots", query, contracts.InTrace(s.trace))
	if err != nil {
		return nil, err
	}
	var answer hospital.FindSlotsAnswer
	if err := json.Unmarshal(found.Result, &answer); err != nil || len(answer.Slots) < 2 {
		return nil, errors.New("the hospital did not offer two slots")
	}
	s.say("A search")
	s.say("  L0 find_slots  %d free slots with a chief of respiratory medicine", len(answer.Slots))
	return answer.Slots, nil
}

// book holds the slot and books it.
func (s *show) book(ctx context.Context, slot hospital.Slot, want contracts.State) (contracts.Command, error) {
	c, err := s.prepare(ctx, "hold_slot", mustJSON(hospital.HoldRequest{SlotID: slot.SlotID}))
	if err := s.expect(c, err, contracts.StateSucceeded, fmt.Sprintf("%s, %s %s", slot.Name, slot.Date, slot.Time)); err != nil {
		return c, err
	}
	var hold hospital.HoldAnswer
	if err := json.Unmarshal(c.Result, &hold); err != nil {
		return c, err
	}
	c, err = s.prepare(ctx, "book", mustJSON(hospital.BookRequest{SlotID: slot.SlotID, HoldID: hold.HoldID}))
	if err := s.expect(c, err, contracts.StatePrepared, "The patient is asked to confirm: "+c.Summary); err != nil {
		return c, err
	}
	c, err = s.patient.Confirm(ctx, c.CommandID, rand.Text(), contracts.ConfirmRequest{Digest: c.Digest})
	return c, s.expect(c, err, want, c.Message)
}

func (s *show) bookInDoubt(ctx context.Context, slot hospital.Slot) error {
	if err := s.armFault(ctx, hospital.FaultRequest{Operation: hospital.OperationBook, Fault: hospital.FaultCommitThenHang}); err != nil {
		return err
	}
	c, err := s.book(ctx, slot, contracts.StateUnknown)
	for err == nil && c.State == contracts.StateUnknown {
		time.Sleep(100 * time.Millisecond)
		c, err = s.patient.Command(ctx, c.CommandID)
	}
	return s.expect(c, err, contracts.StateSucceeded, "The hospital's status tool found the booking. Nothing was sent again.")
}

func (s *show) prepare(ctx context.Context, tool string, arguments json.RawMessage) (contracts.Command, error) {
	return s.patient.Prepare(ctx, rand.Text(), contracts.PrepareRequest{Tool: tool, Arguments: arguments}, contracts.InTrace(s.trace))
}

func (s *show) expect(c contracts.Command, err error, want contracts.State, note string) error {
	if err != nil {
		return err
	}
	if c.State != want {
		return fmt.Errorf("%s is %s, not %s: %s", c.Tool, c.State, want, c.Message)
	}
	s.say("  %s %-10s  %-9s  %s", c.Risk, c.Tool, c.State, note)
	return nil
}

func (s *show) report(ctx context.Context) error {
	trace, err := s.backend.Trace(ctx, s.trace, "")
	if err != nil {
		return err
	}
	s.say("")
	s.say("Trace %s", s.trace)
	if err := display.Steps(s.out, trace.Steps); err != nil {
		return err
	}
	bookings, err := s.countBookings(ctx)
	if err != nil {
		return err
	}
	s.say("")
	s.say("The hospital's ledger shows %d booking requests for 2 confirmed bookings.", bookings)
	if bookings != 2 {
		return errors.New("the hospital did not receive each booking once")
	}
	return nil
}

func mustJSON[T any](value T) json.RawMessage {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return raw
}
