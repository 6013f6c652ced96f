package hospital

import (
	"fmt"
	"net/http"
	"slices"
)

var errNoSuchBill = refuse(http.StatusNotFound, "NO_SUCH_BILL", "The patient has no such bill.")

// owed is what every patient owes at first.
var owed = []Bill{
	{BillID: "bill-1", Item: "Blood test", ItemZh: "血常规检查", Yuan: 25},
	{BillID: "bill-2", Item: "Chest X-ray", ItemZh: "胸部X光检查", Yuan: 80},
}

type settled struct{ patient, billID string }

// till keeps the rules for bills. Its caller does the locking.
type till struct {
	paid     map[settled]bool
	payments int
}

func (t *till) unpaid(patient string) []Bill {
	return slices.DeleteFunc(slices.Clone(owed), func(b Bill) bool { return t.paid[settled{patient, b.BillID}] })
}

// pay takes the money again for a bill that is paid, just as book books again.
func (t *till) pay(v visit, request PayRequest) (PayAnswer, error) {
	i := slices.IndexFunc(owed, func(b Bill) bool { return b.BillID == request.BillID })
	if i < 0 {
		return PayAnswer{}, errNoSuchBill
	}
	t.paid[settled{v.patient, request.BillID}] = true
	t.payments++
	return PayAnswer{PaymentID: fmt.Sprintf("payment-%d", t.payments), Bill: owed[i]}, nil
}

func (h *Hospital) listBills(r *http.Request, _ struct{}) (ListBillsAnswer, error) {
	patient, err := patientOf(r)
	if err != nil {
		return ListBillsAnswer{}, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return ListBillsAnswer{Bills: h.till.unpaid(patient)}, nil
}
