package mcptool

import (
	"slices"
	"sync"
	"time"

	"github.com/countersign-engine/countersign/domain/toolcall"
)

const (
	// maxIdle bounds the sessions that wait for another call, and also those that wait to be ended.
	maxIdle  = 1024
	idleLife = time.Minute
)

// An owner is all that a server can learn about a caller from a session's requests. A server may keep that, or anything
// else, with the session, so two owners never share one.
type owner struct {
	url, credential                                                string
	tenant, client, user, subject, device, organisation, workspace string
}

func ownerOf(kind toolcall.Kind, request toolcall.Request) owner {
	server, p := &request.Call(kind).MCP.Server, request.Principal
	o := owner{server.URL, "", p.Tenant, p.Client, p.User, p.Subject, p.Device, p.Organisation, p.Workspace}
	if server.Credential != nil {
		o.credential = server.Credential.Digest
	}
	return o
}

// A pool holds the sessions that no call is using. Those in use are bounded by their tools' concurrency.
type pool struct {
	mu sync.Mutex
	// idle has the oldest first.
	idle    []resting
	evicted []*session
	// crowded tells that a session has been evicted.
	crowded chan struct{}
}

type resting struct {
	*session
	// owner is zero for a session that must not serve again.
	owner owner
	since time.Time
}

func newPool() *pool { return &pool{crowded: make(chan struct{}, 1)} }

func (p *pool) take(o owner) *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, r := range slices.Backward(p.idle) {
		if r.owner == o {
			p.idle = slices.Delete(p.idle, i, i+1)
			return r.session
		}
	}
	return nil
}

func (p *pool) keep(s *session) { p.add(s, ownerOf(s.kind, s.request)) }

// setAside does not end the session at once, which could cut short a write that is still running in it.
func (p *pool) setAside(s *session) {
	if s.ID != "" {
		p.add(s, owner{})
	}
}

func (p *pool) add(s *session, o owner) {
	s.request.Arguments = nil
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle = append(p.idle, resting{s, o, time.Now()}); len(p.idle) <= maxIdle {
		return
	}
	if len(p.evicted) < maxIdle {
		p.evicted = append(p.evicted, p.idle[0].session)
	}
	p.idle = slices.Delete(p.idle, 0, 1)
	select {
	case p.crowded <- struct{}{}:
	default:
	}
}

// expire gives up the sessions that were evicted, or last used by the given time.
func (p *pool) expire(by time.Time) (expired []*session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	expired, p.evicted = p.evicted, nil
	p.idle = slices.DeleteFunc(p.idle, func(r resting) bool {
		if !r.since.After(by) {
			expired = append(expired, r.session)
		}
		return !r.since.After(by)
	})
	return expired
}
