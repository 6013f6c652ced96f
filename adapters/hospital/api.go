package hospital

import (
	"encoding/json"
	"time"
)

// FindSlotsRequest is the body of POST /slots/search. An empty field matches
// every slot. Department, Title and Doctor take an id or a name in either
// language.
type FindSlotsRequest struct {
	Department string `json:"department,omitempty"`
	Date       string `json:"date,omitempty"` // YYYY-MM-DD
	Title      string `json:"title,omitempty"`
	Doctor     string `json:"doctor,omitempty"`
}

// FindSlotsAnswer lists the slots that the patient could hold, earliest first.
type FindSlotsAnswer struct {
	Slots []Slot `json:"slots"`
}

// Slot is one appointment, in the hospital's time zone.
type Slot struct {
	SlotID string `json:"slotId"`
	Date   string `json:"date"`
	Time   string `json:"time"`
	Doctor
}

// Doctor says who a doctor is. Department and Title are ids, which also read
// as English.
type Doctor struct {
	DoctorID     string `json:"doctorId"`
	Name         string `json:"doctor"`
	NameZh       string `json:"doctorZh"`
	Department   string `json:"department"`
	DepartmentZh string `json:"departmentZh"`
	Title        string `json:"title"`
	TitleZh      string `json:"titleZh"`
}

// HoldRequest is the body of POST /holds.
type HoldRequest struct {
	SlotID string `json:"slotId"`
}

// HoldAnswer is a slot kept for one patient until ExpiresAt.
type HoldAnswer struct {
	HoldID    string    `json:"holdId"`
	SlotID    string    `json:"slotId"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// ReleaseRequest is the body of POST /releases.
type ReleaseRequest struct {
	HoldID string `json:"holdId"`
}

// ReleaseAnswer names a hold that no longer keeps its slot.
type ReleaseAnswer struct {
	HoldID string `json:"holdId"`
	SlotID string `json:"slotId"`
}

// BookRequest is the body of POST /bookings.
type BookRequest struct {
	SlotID string `json:"slotId"`
	HoldID string `json:"holdId"`
}

// BookAnswer is a booked appointment.
type BookAnswer struct {
	BookingID string `json:"bookingId"`
	Slot
}

// ListBillsAnswer answers POST /bills/search with the patient's unpaid bills.
type ListBillsAnswer struct {
	Bills []Bill `json:"bills"`
}

// Bill is one charge. Its id is unique for its patient.
type Bill struct {
	BillID string `json:"billId"`
	Item   string `json:"item"`
	ItemZh string `json:"itemZh"`
	Yuan   int    `json:"yuan"`
}

// PayRequest is the body of POST /payments.
type PayRequest struct {
	BillID string `json:"billId"`
}

// PayAnswer is a paid bill.
type PayAnswer struct {
	PaymentID string `json:"paymentId"`
	Bill
}

// Refusal is the body of a 4xx answer. A refused write had no effect.
type Refusal struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// State is what became of a command's write.
type State string

// The states of a write.
const (
	StateSucceeded State = "succeeded"
	StateFailed    State = "failed"
	StateAbsent    State = "absent"
)

// StatusAnswer answers GET {a write's path}/{commandId}. Result is the body
// that the write was, or would have been, answered with.
type StatusAnswer struct {
	State  State           `json:"state"`
	Result json.RawMessage `json:"result,omitempty"`
}

// Operation is a kind of write.
type Operation string

// The hospital's writes.
const (
	OperationHold    Operation = "hold"
	OperationBook    Operation = "book"
	OperationRelease Operation = "release"
	OperationPay     Operation = "pay"
)

// LedgerEntry is one item of GET /ledger: a write that arrived, whether or not
// it was accepted.
type LedgerEntry struct {
	Operation Operation `json:"operation"`
	Patient   string    `json:"patient"`
	SlotID    string    `json:"slotId"`
	// BillID is given for a payment, whose SlotID is empty.
	BillID string `json:"billId,omitempty"`
}

// Fault is a way to mishandle a write.
type Fault string

// The faults. All but FaultRefuse let the write take its usual effect and
// spoil only the answer.
const (
	FaultCommitThenHang   Fault = "commit_then_hang"
	FaultCommitThenHangUp Fault = "commit_then_hang_up"
	FaultCommitThen500    Fault = "commit_then_500"
	FaultRefuse           Fault = "refuse"
)

// FaultRequest is the body of POST /faults. It replaces any fault still armed
// for the operation.
type FaultRequest struct {
	Operation Operation `json:"operation"`
	Fault     Fault     `json:"fault"`
	Times     int       `json:"times,omitempty"` // 0 means once
}

// TakeRequest is the body of POST /faults/take, which gives a slot to someone
// else even if it is held.
type TakeRequest struct {
	SlotID string `json:"slotId"`
}
