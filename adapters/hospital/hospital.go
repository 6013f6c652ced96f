// Package hospital is the demo's hospital: an in-memory HTTP service that
// lists, holds and books appointments, and takes payments, over the default
// tool protocol and, at /mcp, over MCP.
//
// It never de-duplicates. Every write it receives goes into a ledger, so a
// write that was sent twice is seen twice.
package hospital

import (
	_ "embed" // for Catalog
	"net/http"
	"sync"
	"time"
)

// Catalog puts the hospital behind the engine. It reads DEMO_HOSPITAL_URL,
// DEMO_CLIENT_SECRET, DEMO_MODEL_URL, DEMO_MODEL_KEY and DEMO_MODEL from
// the environment.
//
//go:embed catalog.yaml
var Catalog []byte

// Options configures a Hospital. The zero value works.
type Options struct {
	// Now is the clock for the schedule, for holds and for the deadlines that
	// writes carry. The default is time.Now.
	Now func() time.Time
	// HoldFor is how long a hold lasts. The default is ten minutes.
	HoldFor time.Duration
	// Location decides when a day begins. The default is UTC+8.
	Location *time.Location
}

func (o Options) withDefaults() Options {
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.HoldFor <= 0 {
		o.HoldFor = 10 * time.Minute
	}
	if o.Location == nil {
		o.Location = time.FixedZone("UTC+8", 8*60*60)
	}
	return o
}

// Hospital is an http.Handler that is safe for concurrent use.
type Hospital struct {
	opts Options
	mux  *http.ServeMux
	mcp  func() http.Handler

	mu     sync.Mutex
	desk   *desk
	till   *till
	ledger *ledger
	faults switches
}

// New returns a hospital in which every slot is free.
func New(opts Options) *Hospital {
	opts = opts.withDefaults()
	h := &Hospital{
		opts:   opts,
		mux:    http.NewServeMux(),
		desk:   newDesk(opts.HoldFor),
		till:   &till{paid: map[settled]bool{}},
		ledger: newLedger(),
		faults: switches{},
	}
	h.mux.HandleFunc("POST /slots/search", route(h.findSlots))
	h.mux.HandleFunc("POST /bills/search", route(h.listBills))
	mountWrite(h, "/holds", OperationHold, h.desk.hold)
	mountWrite(h, "/releases", OperationRelease, h.desk.release)
	mountWrite(h, "/bookings", OperationBook, h.desk.book)
	mountWrite(h, "/payments", OperationPay, h.till.pay)
	h.mcp = sync.OnceValue(h.mcpHandler)
	h.mux.HandleFunc("/mcp", h.serveMCP)
	h.mux.HandleFunc("GET /ledger", h.listLedger)
	h.mux.HandleFunc("POST /faults", route(h.armFault))
	h.mux.HandleFunc("POST /faults/take", route(h.takeSlot))
	return h
}

func (h *Hospital) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	h.mux.ServeHTTP(w, r)
}

func (h *Hospital) now() time.Time {
	return h.opts.Now().In(h.opts.Location)
}
