package gateway

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
)

func TestALongCallIsRenewedWellWithinItsLeaseAndAShortOneNever(t *testing.T) {
	t.Parallel()
	open, began := leases{renewed: map[uuid.UUID]time.Time{}}, time.Now()
	long, renewed := uuid.New(), began
	open.add(long, began)
	for second := range 60 {
		now, short := began.Add(time.Duration(second)*time.Second), uuid.New()
		open.add(short, now.Add(-time.Second))
		aging := open.renew(now)
		if slices.Contains(aging, long) {
			renewed = now
		}
		if slices.Contains(aging, short) || now.Sub(renewed) > lease/4 {
			t.Fatalf("at %d s it renewed %v, and the long call last %s before", second, aging, now.Sub(renewed))
		}
		open.remove(short)
	}
}
