package e2e

import (
	"crypto/rand"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestOPS10_OneTenantFloodsAndTheOthersGoOn(t *testing.T) {
	t.Parallel()
	const share, flood = 20, 200
	s := newSite(t, usualCatalog+"tenants: [{name: mercy, concurrency: 20}]")
	user, foreigner := s.patient("p"), s.User(foreignSecret, contracts.TokenRequest{User: "f"})
	held, release := harness.Held(harness.Answer(http.StatusOK, "{}"))
	defer release()
	s.downstream.On("/hold", held)
	var refused atomic.Int32
	done := make(chan struct{})
	go func() {
		defer close(done)
		together(flood, func(i int) {
			if _, err := user.Prepare(t.Context(), rand.Text(), request("hold", slot(i))); hasCode(err, contracts.CodeRateLimited) {
				refused.Add(1)
			}
		})
	}()
	harness.Eventually(t, "all but the tenant's share are refused, while those still wait", func() bool {
		return refused.Load() == flood-share && len(s.downstream.Ledger("/hold")) == share
	})
	turnedAway := postText(t, user, "/v2/commands", "k", `{"tool":"book","arguments":{"slotId":"`+strings.Repeat("x", 1<<19)+`"}}`)
	turnedAway.expect(t, http.StatusTooManyRequests, "RATE_LIMITED")
	gateExpect(t, "Retry-After", turnedAway.header.Get("Retry-After"), "1")
	expectState(t, confirm(t, foreigner, prepare(t, foreigner, "book", slot(1))), contracts.StateSucceeded)
	harness.Must(s.As(operatorSecret).Revoke(t.Context(), contracts.RevocationRequest{User: "another"}))(t)

	release()
	<-done
	s.expectWrites(t, "/hold", share)
	gateExpect(t, "commands on record", len(harness.Must(user.Commands(t.Context(), "", contracts.Page{}))(t).Items), share)
}

func TestOPS10_LargeBodiesCountForMoreOfATenantsShare(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog+"tenants: [{name: mercy, concurrency: 20}]")
	user, large := s.patient("p"), contracts.CallRequest{Arguments: []byte(`{"x":"` + strings.Repeat("x", 200<<10) + `"}`)}
	held, release := harness.Held(harness.Answer(http.StatusOK, "{}"))
	defer release()
	s.downstream.On("/find", held)
	go func() { _, _ = user.Call(t.Context(), "find", large) }()
	harness.Eventually(t, "the first is in flight", func() bool { return len(s.downstream.Ledger("/find")) == 1 })
	expectProblem(t, errorOf(user.Call(t.Context(), "find", large)), contracts.CodeRateLimited)
	// A small body counts as one even if it comes with no length.
	chunked := harness.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/v2/commands", io.MultiReader(strings.NewReader(asText(t, request("book", slot(1)))))))(t)
	chunked.Header = http.Header{"Authorization": {"Bearer " + user.Credential}, "Idempotency-Key": {"k"}}
	answerTo(t, http.DefaultTransport, chunked).expect(t, http.StatusCreated, "PREPARED")
}

func TestOPS10_OneToolHangsAndTheOthersGoOn(t *testing.T) {
	t.Parallel()
	s := newSite(t, edited(t, oneAtATime(t), "timeout: 30s", "timeout: 5m", bookWindow, bookWindow+"\n    startWithin: 5m"))
	user := s.patient("p")
	_, release := s.inFlight(t, user, slot(0))
	defer release()
	var (
		refused atomic.Pointer[contracts.Command]
		taken   atomic.Int32
	)
	together(16, func(i int) {
		for n := 0; n < 100 && refused.Load() == nil; n++ {
			c, err := user.Prepare(t.Context(), rand.Text(), request("book", slot(1+i*100+n)))
			if err == nil {
				_, err = tryConfirm(t, user, c, noWait)
			}
			if err == nil {
				taken.Add(1)
			} else if hasCode(err, contracts.CodeRateLimited) {
				refused.Store(&c)
			}
		}
	})
	if refused.Load() == nil {
		t.Fatalf("%d commands were queued, and none was refused", taken.Load())
	}
	expectState(t, current(t, user, *refused.Load()), contracts.StatePrepared)
	expectState(t, prepare(t, user, "hold", slot(1)), contracts.StateSucceeded)
	s.expectWrites(t, "/book", 1)

	s.downstream.On("/book", answerOK)
	release()
	harness.Eventually(t, "the queue is worked off", func() bool { return len(s.downstream.Ledger("/book")) == 1+int(taken.Load()) })
	expectState(t, confirm(t, user, *refused.Load()), contracts.StateSucceeded)
}

func TestOPS10_AFloodOfRefusalsStopsGrowingTheLog(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	flooder := s.patient("flooder")
	var recorded, slowed atomic.Int32
	together(50, func(int) {
		for i := 0; i < 400 && slowed.Load() == 0; i++ {
			if _, err := flooder.Call(t.Context(), "no-such-tool", contracts.CallRequest{}); hasCode(err, contracts.CodeForbidden) {
				recorded.Add(1)
			} else if hasCode(err, contracts.CodeRateLimited) {
				slowed.Add(1)
			}
		}
	})
	if slowed.Load() == 0 {
		t.Fatalf("after %d refusals it is still not slowed", recorded.Load())
	}
	gateExpect(t, "refusals on record", sseGauge(t, s.Node, `countersign_events_total\{type="security.denied"\}`), int(recorded.Load()))
	book(t, s.patient("another"), slot(1))
}
