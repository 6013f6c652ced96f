package mcpserver

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
)

var (
	// errNoSession must read the same for a session that is another's and for one that does not exist.
	errNoSession = contracts.NewProblem(contracts.CodeNotFound, "there is no such session; send initialize again")
	errTooMany   = contracts.NewProblem(contracts.CodeRateLimited, "too many MCP sessions are open; end one, or try again later")
	errStopping  = contracts.NewProblem(contracts.CodeUnavailable, "this node is stopping")
)

// holder is whom a session is bound to. It leaves out the token, so a session outlasts a renewal.
type holder struct {
	identity.Actor
	tenant  string
	subject uuid.UUID
}

func holderOf(p *identity.Principal) holder { return holder{p.Actor, p.Tenant, p.SubjectRef} }

type session struct {
	connection *connection
	protocol   *mcp.ServerSession
	holder     holder
	// life ends with the session.
	life context.Context
	kill context.CancelFunc

	// requests counts those in flight. It and the rest are guarded by the table's lock.
	requests int
	lastUsed time.Time
	expiry   *time.Timer
}

type bounds struct {
	total, ofPrincipal int
	idle               time.Duration
}

// sessions takes the place of the SDK's own table, which has no bound, and cannot end a session while it waits for a user.
type sessions struct {
	bounds

	mu       sync.Mutex
	byID     map[string]*session
	byHolder map[holder][]*session
	draining bool
}

func newSessions(b bounds) *sessions {
	return &sessions{bounds: b, byID: map[string]*session{}, byHolder: map[holder][]*session{}}
}

// open returns a new session, which the caller must release.
func (t *sessions) open(server *mcp.Server, p *identity.Principal) (s *session, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s = &session{connection: newConnection(), holder: holderOf(p), requests: 1}
	if err := t.makeRoom(s.holder); err != nil {
		return nil, err
	}
	if s.protocol, err = server.Connect(context.Background(), s.connection, nil); err != nil {
		return nil, err
	}
	s.life, s.kill = context.WithCancel(context.Background())
	s.expiry = time.AfterFunc(t.idle, func() { t.expire(s) })
	t.byID[s.connection.id], t.byHolder[s.holder] = s, append(t.byHolder[s.holder], s)
	return s, nil
}

// makeRoom ends the holder's longest idle session if need be, since many hosts never end theirs.
func (t *sessions) makeRoom(h holder) error {
	own := t.byHolder[h]
	switch {
	case t.draining:
		return errStopping
	case len(own) < t.ofPrincipal && len(t.byID) < t.total:
		return nil
	}
	idle := slices.DeleteFunc(slices.Clone(own), func(s *session) bool { return s.requests > 0 })
	if len(idle) == 0 {
		return errTooMany
	}
	t.remove(slices.MinFunc(idle, func(a, b *session) int { return a.lastUsed.Compare(b.lastUsed) }))
	return nil
}

// take returns the principal's own session, which the caller must release.
func (t *sessions) take(id string, p *identity.Principal) (*session, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byID[id]
	if s == nil || s.holder != holderOf(p) {
		return nil, errNoSession
	}
	s.requests++
	return s, nil
}

func (t *sessions) release(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.requests, s.lastUsed = s.requests-1, time.Now()
	s.expiry.Reset(t.idle)
	if s.life.Err() != nil || s.requests == 0 && s.protocol.InitializeParams() == nil {
		t.remove(s)
	}
}

func (t *sessions) expire(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.requests == 0 && time.Since(s.lastUsed) >= t.idle {
		t.remove(s)
	}
}

func (t *sessions) end(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.remove(s)
}

func (t *sessions) drain() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.draining = true
	for _, s := range t.byID {
		t.remove(s)
	}
}

// remove leaves the connection to the last request in flight, which still has an answer to send.
func (t *sessions) remove(s *session) {
	s.kill()
	s.expiry.Stop()
	delete(t.byID, s.connection.id)
	t.byHolder[s.holder] = slices.DeleteFunc(t.byHolder[s.holder], func(other *session) bool { return other == s })
	if len(t.byHolder[s.holder]) == 0 {
		delete(t.byHolder, s.holder)
	}
	if s.requests == 0 {
		go func() { _ = s.protocol.Close() }() // It waits for any call whose host has hung up.
	}
}
