package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/countersign-engine/countersign/adapters/hospital"
)

func (d *Demo) armFault(ctx context.Context, fault hospital.FaultRequest) error {
	_, err := d.askHospital(ctx, http.MethodPost, "/faults", mustJSON(fault))
	return err
}

func (d *Demo) countBookings(ctx context.Context) (bookings int, err error) {
	body, err := d.askHospital(ctx, http.MethodGet, "/ledger", nil)
	if err != nil {
		return 0, err
	}
	var ledger []hospital.LedgerEntry
	err = json.Unmarshal(body, &ledger)
	for _, entry := range ledger {
		if entry.Operation == hospital.OperationBook {
			bookings++
		}
	}
	return bookings, err
}

func (d *Demo) askHospital(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, d.HospitalURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("the hospital answered %s to %s", response.Status, path)
	}
	return io.ReadAll(response.Body)
}
