package hospital_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
)

func (f *fixture) bills(patient string) []hospital.Bill {
	f.Helper()
	return accepted[hospital.ListBillsAnswer](f, call{path: "/bills/search", patient: patient, body: struct{}{}}).Bills
}

func paying(patient, key, billID string) call {
	return call{path: "/payments", patient: patient, key: key, body: hospital.PayRequest{BillID: billID}}
}

func TestAPaymentSettlesOneBillOfOnePatient(t *testing.T) {
	f := open(t)
	owed := f.bills("ann")
	if paid := accepted[hospital.PayAnswer](f, paying("ann", "c1", owed[0].BillID)); paid.Bill != owed[0] {
		t.Errorf("paid %+v", paid)
	}
	if !slices.Equal(f.bills("ann"), owed[1:]) || !slices.Equal(f.bills("bob"), owed) {
		t.Errorf("ann owes %v, and bob %v", f.bills("ann"), f.bills("bob"))
	}
	f.refused(http.StatusNotFound, "NO_SUCH_BILL", paying("ann", "c2", "bill-9"))
	f.refused(http.StatusBadRequest, "MALFORMED_REQUEST", call{path: "/bills/search", body: struct{}{}})
	f.status("/payments/c1", hospital.StateSucceeded)
	f.status("/payments/c2", hospital.StateFailed)
	f.status("/payments/c3", hospital.StateAbsent)
	want := []hospital.LedgerEntry{{Operation: "pay", Patient: "ann", BillID: "bill-1"}, {Operation: "pay", Patient: "ann", BillID: "bill-9"}}
	if got := f.ledger(); !slices.Equal(got, want) {
		t.Errorf("the ledger is %v", got)
	}
}

func TestAPaymentCanLandUnanswered(t *testing.T) {
	f := open(t)
	accepted[hospital.FaultRequest](f, arming("pay", "commit_then_500", 1))
	f.refused(http.StatusInternalServerError, "INTERNAL", paying("ann", "c1", "bill-1"))
	f.status("/payments/c1", hospital.StateSucceeded)
}
