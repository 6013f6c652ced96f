package e2e

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// The usual catalog's lines for the tenant mercy's tool book, which tests replace.
const (
	bookWindow = "confirmWithin: 5m"
	bookGrant  = "tools: [find, hold, book]"
)

var (
	answerOK = harness.Answer(http.StatusOK, `{"ok":true}`)
	noWait   = contracts.WaitFor(0)
)

// edited replaces each text of a catalog with the one after it.
func edited(t *testing.T, catalog string, pairs ...string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if strings.Count(catalog, pair[0]) != 1 {
			t.Fatalf("the catalog does not have %q exactly once", pair[0])
		}
		catalog = strings.Replace(catalog, pair[0], pair[1], 1)
	}
	return catalog
}

// oneAtATime is the usual catalog with one worker for book on each node, so that a second command has to queue.
func oneAtATime(t *testing.T) string {
	t.Helper()
	return edited(t, usualCatalog, bookWindow, bookWindow+"\n    concurrency: 1")
}

// newSiteOnNATS returns a site whose nodes share an outside NATS server.
func newSiteOnNATS(t *testing.T, catalog string) (*site, *harness.NATS) {
	t.Helper()
	s, broker := planSite(t, catalog), harness.NewNATS(t)
	s.config.NATS = broker.URL
	s.Node = s.config.Start(t)
	return s, broker
}

// peer starts another node of the same installation.
func (s *site) peer(t *testing.T) *site {
	t.Helper()
	config := s.config.Peer(t)
	return &site{Node: config.Start(t), config: config, downstream: s.downstream}
}

// via returns the same credential at this site's node.
func (s *site) via(user contracts.Client) contracts.Client { return s.As(user.Credential) }

func (s *site) publish(t *testing.T, catalog string) {
	t.Helper()
	harness.Must(s.As(adminSecret).PublishCatalog(t.Context(), catalog))(t)
}

func slot(n int) string { return fmt.Sprintf(`{"slotId":"s-%d"}`, n) }

func book(t *testing.T, user contracts.Client, arguments string) contracts.Command {
	t.Helper()
	return confirm(t, user, prepare(t, user, "book", arguments))
}

// inFlight books, and returns once the downstream has the write. It answers that one only after release.
func (s *site) inFlight(t *testing.T, user contracts.Client, arguments string) (c contracts.Command, release func()) {
	t.Helper()
	held, release := harness.Held(answerOK)
	t.Cleanup(release)
	s.downstream.On("/book", held)
	c = confirm(t, user, prepare(t, user, "book", arguments), noWait)
	harness.Eventually(t, "the write has arrived", func() bool { return s.writes()[c.CommandID] > 0 })
	s.downstream.On("/book", answerOK)
	return c, release
}

// queued books while the tool's workers are all busy.
func queued(t *testing.T, user contracts.Client, arguments string) contracts.Command {
	t.Helper()
	c := confirm(t, user, prepare(t, user, "book", arguments), noWait)
	expectState(t, c, contracts.StateConfirmed)
	return c
}

// inDoubt books while the downstream gives no clear answer.
func (s *site) inDoubt(t *testing.T, user contracts.Client, arguments string) contracts.Command {
	t.Helper()
	s.downstream.On("/book", harness.HangUp)
	defer s.downstream.On("/book", answerOK)
	c := book(t, user, arguments)
	expectState(t, c, contracts.StateUnknown)
	return c
}

// writes counts the ledger's writes by command.
func (s *site) writes() map[string]int {
	counts := map[string]int{}
	for _, received := range s.downstream.Ledger("") {
		if id := received.Header.Get("Idempotency-Key"); id != "" {
			counts[id]++
		}
	}
	return counts
}

// expectSent requires one write for each of the commands, and no other.
func (s *site) expectSent(t *testing.T, commands ...contracts.Command) {
	t.Helper()
	counts := s.writes()
	if len(counts) != len(commands) || slices.ContainsFunc(commands, func(c contracts.Command) bool { return counts[c.CommandID] != 1 }) {
		t.Fatalf("the downstream received %v, want one write for each of %d commands", counts, len(commands))
	}
}

// awaitQuestions waits until the status tool has been asked about the command that many more times.
func (s *site) awaitQuestions(t *testing.T, c contracts.Command, more int) {
	t.Helper()
	asked := func() int {
		return len(slices.DeleteFunc(s.downstream.Ledger("/status"), func(r harness.Received) bool { return path.Base(r.Path) != c.CommandID }))
	}
	want := asked() + more
	harness.Eventually(t, "the status tool has been asked", func() bool { return asked() >= want })
}

func current(t *testing.T, user contracts.Client, c contracts.Command) contracts.Command {
	t.Helper()
	return harness.Must(user.Command(t.Context(), c.CommandID))(t)
}

func expectError(t *testing.T, c contracts.Command, state contracts.State, code string) {
	t.Helper()
	if expectState(t, c, state); c.Error == nil || c.Error.Code != code || c.Error.Message == "" {
		t.Fatalf("the command's error is %+v, want %s", c.Error, code)
	}
}

func newTraceID() string {
	id := make([]byte, 16)
	_, _ = rand.Read(id) // It never fails.
	return hex.EncodeToString(id)
}

func stepsOf(t *testing.T, reader contracts.Client, traceID string) []contracts.Step {
	t.Helper()
	return harness.Must(reader.Trace(t.Context(), traceID, ""))(t).Steps
}

func typesOf(steps []contracts.Step) (types []string) {
	for _, step := range steps {
		types = append(types, step.Type)
	}
	return types
}

func (s *site) expectSteps(t *testing.T, traceID string, want ...string) []contracts.Step {
	t.Helper()
	steps := stepsOf(t, s.As(operatorSecret), traceID)
	if got := typesOf(steps); !slices.Equal(got, want) {
		t.Fatalf("the trace has the steps %v, want %v", got, want)
	}
	return steps
}

// together starts n calls at the same moment, and waits for all.
func together(n int, call func(i int)) {
	var calls sync.WaitGroup
	start := make(chan struct{})
	for i := range n {
		calls.Go(func() {
			<-start
			call(i)
		})
	}
	close(start)
	calls.Wait()
}
