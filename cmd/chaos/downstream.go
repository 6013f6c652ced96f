//go:build chaos

package chaos

import (
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

// fate is what a write asks the downstream to do with it.
type fate string

const (
	accepted fate = ""
	refused  fate = "refused"
	// slow is applied after a wait, if its deadline allows.
	slow fate = "slow"
	// These three leave the engine in doubt, and only the first is not applied.
	dropped    fate = "dropped"
	unanswered fate = "unanswered"
	garbled    fate = "garbled"
)

var everyFate = append(slices.Repeat([]fate{accepted}, 95), refused, slow, dropped, unanswered, garbled)

// order is the arguments of every tool. Ref is that of one errand, and rivals share a Seat.
type order struct {
	Ref  string `json:"ref"`
	Fate fate   `json:"fate"`
	Seat string `json:"seat,omitempty"`
}

// arrival is a line of the ledger.
type arrival struct {
	order
	command, tool, user string
	applied             bool
}

// downstream is a stand-in for an outside system. It applies no write after its deadline, and does not
// de-duplicate. It lives in the harness, so its ledger outlasts every fault.
type downstream struct {
	t       *testing.T
	address string
	server  *http.Server
	// thawed is locked while the system is frozen.
	thawed sync.RWMutex

	mu     sync.Mutex
	ledger map[string][]arrival
}

func newDownstream(t *testing.T) *downstream {
	d := &downstream{t: t, address: reserve(t), ledger: map[string][]arrival{}}
	d.start()
	t.Cleanup(d.stop)
	return d
}

func (d *downstream) start() {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /write/{tool}", d.write)
	mux.HandleFunc("GET /status/{command}", d.status)
	mux.HandleFunc("POST /check", func(w http.ResponseWriter, r *http.Request) { reply(w, d.read(r)) })
	mux.HandleFunc("POST /find", func(w http.ResponseWriter, r *http.Request) { reply(w, map[string][]order{"slots": {d.read(r)}}) })
	server, listener := &http.Server{Handler: mux}, harness.Must(net.Listen("tcp", d.address))(d.t)
	d.server = server
	go func() { _ = server.Serve(listener) }()
}

func (d *downstream) stop() { _ = d.server.Close() }

func (d *downstream) freeze(lasts time.Duration) {
	d.thawed.Lock()
	defer d.thawed.Unlock()
	time.Sleep(lasts)
}

// read returns once the system gets round to the request.
func (d *downstream) read(r *http.Request) (o order) {
	if json.NewDecoder(r.Body).Decode(&o) != nil {
		panic(http.ErrAbortHandler)
	}
	if o.Fate == slow {
		time.Sleep(300 * time.Millisecond)
	}
	d.thawed.RLock()
	defer d.thawed.RUnlock()
	return o
}

func (d *downstream) write(w http.ResponseWriter, r *http.Request) {
	a := arrival{order: d.read(r), command: r.Header.Get("Idempotency-Key"), tool: r.PathValue("tool"), user: r.Header.Get("Countersign-User")}
	deadline, _ := time.Parse(time.RFC3339, r.Header.Get("Countersign-Deadline")) // Without one, it is too late.
	d.mu.Lock()
	a.applied = a.Fate != refused && a.Fate != dropped && time.Now().Before(deadline)
	d.ledger[a.command] = append(d.ledger[a.command], a)
	d.mu.Unlock()
	switch {
	case a.Fate == dropped, a.Fate == unanswered:
		panic(http.ErrAbortHandler)
	case a.Fate == garbled:
		w.WriteHeader(http.StatusBadGateway)
	case a.applied:
		reply(w, order{Ref: a.Ref})
	default:
		w.WriteHeader(http.StatusConflict)
	}
}

func (d *downstream) status(w http.ResponseWriter, r *http.Request) {
	answer := struct {
		State  string `json:"state"`
		Result order  `json:"result"`
	}{State: "absent"}
	for _, a := range d.arrivals(r.PathValue("command")) {
		if answer.State = "failed"; a.applied {
			answer.State, answer.Result.Ref = "succeeded", a.Ref
			break
		}
	}
	reply(w, answer)
}

func (d *downstream) arrivals(command string) []arrival {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ledger[command]
}

func (d *downstream) copyLedger() map[string][]arrival {
	d.mu.Lock()
	defer d.mu.Unlock()
	return maps.Clone(d.ledger)
}

func reply[T any](w http.ResponseWriter, body T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // The caller has gone.
}
