//go:build chaos

// Package chaos runs an installation as real processes, injects faults into it under load, and checks that what
// clients were told, the log and the outside system's ledger agree. It needs Linux and the build tag chaos.
package chaos

import (
	"context"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/contracts"
)

// plan says what a rig is made of, and how hard it is driven.
type plan struct {
	seed    uint64
	nodes   int
	clients int
	// pause is each client's rest between errands.
	pause   time.Duration
	errands []errand
	fates   []fate
	// timeout is that of every write, and a third of the time to confirm it. budget is the tenant's tokens for the day.
	timeout time.Duration
	budget  int
	// ownPostgres and cluster give the rig servers that faults can reach. Otherwise it has a database on the tests'
	// Postgres, and one NATS server.
	ownPostgres, cluster bool
	// off is a guard that every node runs without.
	off sabotage.Guard
	// settleWithin is how long the engine gets to finish its work once faults and load have stopped.
	settleWithin time.Duration
}

// gentle is the plan that tests vary. Its load leaves room for other tests.
func gentle() plan {
	return plan{
		seed: 1, nodes: 3, clients: 8, pause: 50 * time.Millisecond, errands: everyErrand, fates: everyFate,
		timeout: 2 * time.Second, budget: 20 * tokensPerCall, settleWithin: harness.Patience,
	}
}

// rig is one installation, with all that stands around it.
type rig struct {
	plan
	t          *testing.T
	database   string
	postgres   *postgres
	brokers    []*server
	nodes      []*node
	downstream *downstream
	model      *provider
	http       *http.Client
	told       *testimony
	log        *history

	mu     sync.Mutex
	deaths []time.Time
}

func newRig(t *testing.T, p plan) *rig {
	transport := &http.Transport{MaxIdleConnsPerHost: 2 * p.clients}
	r := &rig{plan: p, t: t, downstream: newDownstream(t), model: newProvider(t), told: newTestimony(), log: newHistory()}
	r.http = &http.Client{Transport: transport, Timeout: harness.Patience}
	if p.ownPostgres {
		r.postgres = newPostgres(t)
		r.database = r.postgres.URL()
	} else {
		r.database = pgtest.Database(t)
	}
	r.brokers = newBrokers(t, p.cluster)
	keyRing := filepath.Join(t.TempDir(), "keyring.json")
	for range p.nodes {
		r.nodes = append(r.nodes, r.newNode(keyRing))
	}
	// A node's stop would wait for connections that were opened and never used.
	context.AfterFunc(t.Context(), transport.CloseIdleConnections)
	return r
}

// at returns a client of a node, whose number wraps around.
func (r *rig) at(node int, credential string) contracts.Client {
	return contracts.Client{URL: "http://" + r.nodes[node%len(r.nodes)].address, Credential: credential, HTTP: r.http}
}

// died notes the death of a node, from which the report times the recovery.
func (r *rig) died() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.deaths = append(r.deaths, time.Now())
}

// together runs act for each of the parts at once.
func together[T any](parts []T, act func(T)) {
	var acting sync.WaitGroup
	for _, part := range parts {
		acting.Go(func() { act(part) })
	}
	acting.Wait()
}
