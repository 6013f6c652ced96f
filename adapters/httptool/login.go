package httptool

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

var errSlowLogin = errors.New("login: it was still running when the call had to leave")

// sessions holds a token for each credential, in this node's memory alone. Its zero value is ready.
type sessions struct {
	// tokens is keyed by tenant and name, so an edited credential replaces its token and does not add one.
	tokens sync.Map
	logins singleflight.Group
}

type session struct {
	toolcall.Token
	digest string
}

func sessionKey(credential *catalog.Credential) string {
	return credential.Tenant + "/" + credential.Name
}

func (s *sessions) current(credential *catalog.Credential) *session {
	stored, _ := s.tokens.Load(sessionKey(credential))
	if known, _ := stored.(*session); known != nil && known.digest == credential.Digest && time.Now().Before(known.RenewAt) {
		return known
	}
	return nil
}

// deliverLoggedIn gets a token before it sends. A rejected token is dropped, and all but a write is then sent once more.
func (b *Binding) deliverLoggedIn(ctx context.Context, c call) toolcall.Report {
	report, rejected := b.deliverWithToken(ctx, c)
	if rejected && c.Kind != toolcall.Write {
		report, _ = b.deliverWithToken(ctx, c)
	}
	return report
}

func (b *Binding) deliverWithToken(ctx context.Context, c call) (report toolcall.Report, rejected bool) {
	credential := c.Endpoint.Credential
	used, err := b.session(ctx, c)
	if err != nil {
		report = toolcall.Report{Delivery: toolcall.NotSent, Cause: toolcall.LoginFailed, Fault: err.Error()}
		return c.Describe(report, toolcall.Message{Hidden: credential.Hidden}), false
	}
	c.token = used.Value
	report = b.deliver(ctx, c)
	if rejected = toolcall.RejectsToken(credential.Login, report); rejected {
		// A newer token, which another call has got meanwhile, stays.
		b.sessions.tokens.CompareAndDelete(sessionKey(credential), used)
	}
	return report, rejected
}

// session waits for a login only as long as the call can. The login runs on, for the calls that come later.
func (b *Binding) session(ctx context.Context, c call) (*session, error) {
	credential := c.Endpoint.Credential
	if known := b.sessions.current(credential); known != nil {
		return known, nil
	}
	if c.Kind == toolcall.Write {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, c.sendBy)
		defer cancel()
	}
	select {
	case login := <-b.sessions.logins.DoChan(credential.Digest, func() (any, error) { return b.logIn(credential, c.policy) }):
		return login.Val.(*session), login.Err
	case <-ctx.Done():
		return nil, errSlowLogin
	}
}

func (b *Binding) logIn(credential *catalog.Credential, policy *catalog.Egress) (*session, error) {
	if known := b.sessions.current(credential); known != nil {
		return known, nil
	}
	draft, err := toolcall.DraftLogin(credential)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	report := b.deliver(context.Background(), call{Draft: draft, policy: policy, read: ReadAll})
	report.Took = time.Since(began)
	b.Observe(string(toolcall.Login), report)
	token, err := toolcall.ReadToken(credential, report, began)
	if err != nil {
		return nil, err
	}
	fresh := &session{token, credential.Digest}
	b.sessions.tokens.Store(sessionKey(credential), fresh)
	return fresh, nil
}
