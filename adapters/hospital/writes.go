package hospital

import (
	"cmp"
	"net/http"
	"net/url"
	"time"
	"unicode/utf8"
)

var errTooLate = refuse(http.StatusGone, "DEADLINE_PASSED", "The request arrived after its deadline.")

// writeRequest is the body of a write, which names a slot or a bill for the ledger.
type writeRequest interface {
	entry(*desk) LedgerEntry
}

func (r HoldRequest) entry(*desk) LedgerEntry { return LedgerEntry{SlotID: r.SlotID} }
func (r BookRequest) entry(*desk) LedgerEntry { return LedgerEntry{SlotID: r.SlotID} }
func (r PayRequest) entry(*desk) LedgerEntry  { return LedgerEntry{BillID: r.BillID} }

func (r ReleaseRequest) entry(d *desk) LedgerEntry {
	if h, ok := d.holds[r.HoldID]; ok {
		return LedgerEntry{SlotID: h.slot.SlotID}
	}
	return LedgerEntry{}
}

// mountWrite serves one operation at path, and its status call below it.
func mountWrite[In writeRequest, Out any](h *Hospital, path string, op Operation, apply func(visit, In) (Out, error)) {
	h.mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		answer, fault := commit(h, op, r, apply)
		fault.unlessRelayed(r).deliver(w, r, answer.send)
	})
	h.mux.HandleFunc("GET "+path+"/{commandId}", func(w http.ResponseWriter, r *http.Request) {
		newReply(http.StatusOK, h.status(command{op, r.PathValue("commandId")})).send(w)
	})
}

// commit checks the deadline, applies the write and records it under one lock.
// So once a status call has said "absent" after the deadline, nothing can land.
func commit[In writeRequest, Out any](h *Hospital, op Operation, r *http.Request, apply func(visit, In) (Out, error)) (reply, Fault) {
	request, bodyErr := decode[In](r)
	patient, patientErr := patientOf(r)

	h.mu.Lock()
	defer h.mu.Unlock()
	v, fault := visit{patient, h.now()}, h.faults.next(op)
	var result Out
	err := cmp.Or(bodyErr, patientErr, checkDeadline(r, v.now), fault.refusal())
	if err == nil {
		result, err = apply(v, request)
	}
	answer := replyWith(result, err)
	entry := request.entry(h.desk)
	entry.Operation, entry.Patient = op, patient
	h.ledger.record(entry, r.Header.Get("Idempotency-Key"), answer)
	return answer, fault
}

func patientOf(r *http.Request) (string, error) {
	patient, err := url.PathUnescape(r.Header.Get("Countersign-Subject"))
	if err != nil || patient == "" || !utf8.ValidString(patient) {
		return "", malformed("Countersign-Subject must name the patient in percent-encoded UTF-8.")
	}
	return patient, nil
}

func checkDeadline(r *http.Request, now time.Time) error {
	header := r.Header.Get("Countersign-Deadline")
	if header == "" {
		return nil
	}
	deadline, err := time.Parse(time.RFC3339, header)
	if err != nil {
		return malformed("Countersign-Deadline is not an RFC 3339 time.")
	}
	if now.After(deadline) {
		return errTooLate
	}
	return nil
}
