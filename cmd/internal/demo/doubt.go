package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/contracts"
)

// bookInDoubt makes a booking that times out, and waits until it has been settled.
func (s *show) bookInDoubt(ctx context.Context) (c contracts.Command, err error) {
	request, err := s.hold(ctx)
	if err != nil {
		return c, err
	}
	c, err = s.prepare(ctx, "book", mustJSON(request))
	if err := s.expect(c, err, contracts.StatePrepared, "The patient is asked to confirm: "+c.Summary); err != nil {
		return c, err
	}
	if err := s.armFault(ctx, hospital.FaultRequest{Operation: hospital.OperationBook, Fault: hospital.FaultCommitThenHang}); err != nil {
		return c, err
	}
	c, err = s.patient.Confirm(ctx, c.CommandID, rand.Text(), contracts.ConfirmRequest{Digest: c.Digest})
	err = s.expect(c, err, contracts.StateUnknown, c.Message)
	for err == nil && c.State == contracts.StateUnknown {
		time.Sleep(100 * time.Millisecond)
		c, err = s.patient.Command(ctx, c.CommandID)
	}
	return c, s.expect(c, err, contracts.StateSucceeded, "The hospital's status tool found the booking. Nothing was sent again.")
}

// hold holds the first free slot in cardiology, and returns the request that books it.
func (s *show) hold(ctx context.Context) (none hospital.BookRequest, err error) {
	found, err := s.patient.Call(ctx, "find_slots", contracts.CallRequest{Arguments: mustJSON(hospital.FindSlotsRequest{Department: "cardiology"})})
	if err != nil {
		return none, err
	}
	var free hospital.FindSlotsAnswer
	if err := json.Unmarshal(found.Result, &free); err != nil || len(free.Slots) == 0 {
		return none, errors.New("the hospital offered no slot")
	}
	slot := free.Slots[0]
	c, err := s.prepare(ctx, "hold_slot", mustJSON(hospital.HoldRequest{SlotID: slot.SlotID}))
	if err := s.expect(c, err, contracts.StateSucceeded, fmt.Sprintf("%s, %s %s", slot.Name, slot.Date, slot.Time)); err != nil {
		return none, err
	}
	var held hospital.HoldAnswer
	err = json.Unmarshal(c.Result, &held)
	return hospital.BookRequest{SlotID: slot.SlotID, HoldID: held.HoldID}, err
}

func (s *show) prepare(ctx context.Context, tool string, arguments json.RawMessage) (contracts.Command, error) {
	return s.patient.Prepare(ctx, rand.Text(), contracts.PrepareRequest{Tool: tool, Arguments: arguments})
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

func mustJSON[T any](value T) json.RawMessage {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return raw
}
