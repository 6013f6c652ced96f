package openid

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/sync/singleflight"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
)

const (
	// fetchPause comes between two fetches, however many tokens ask for one.
	fetchPause = 2 * time.Second
	// outageGrace is how long past their refresh keys still serve while their issuer is down.
	outageGrace = time.Hour
)

// source is one issuer's keys on this node.
type source struct {
	issuer   *catalog.OIDC
	logger   *slog.Logger
	latest   atomic.Pointer[snapshot]
	fetching singleflight.Group
}

// snapshot is what the fetches so far have shown. It never changes.
type snapshot struct {
	keys keySet
	// fetched is when the fetch that gave the keys began.
	fetched time.Time
	// began, ended and fault are those of the last fetch.
	began, ended time.Time
	fault        error
}

func (s *snapshot) down() bool { return s.fault != nil }

func newSource(issuer *catalog.OIDC, logger *slog.Logger) *source {
	s := &source{issuer: issuer, logger: logger}
	s.latest.Store(new(snapshot))
	return s
}

// verify returns the payload if one of the issuer's keys signed it. It refuses a token only by keys that were asked
// for after the token came, so a new key works the first time.
func (s *source) verify(ctx context.Context, transport http.RoundTripper, token *jose.JSONWebSignature) ([]byte, error) {
	came, known := time.Now(), s.latest.Load()
	payload, fits := s.open(known, token)
	switch {
	case fits && came.Sub(known.fetched) < s.issuer.RefreshEvery:
		return payload, nil
	case fits && known.down():
		// Nobody waits for an issuer that is known to be down.
		s.refresh(transport)
		return payload, nil
	}
	// The first fetch that it joins may have begun too early.
	for range 2 {
		select {
		case <-s.refresh(transport):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		known = s.latest.Load()
		if payload, fits := s.open(known, token); fits {
			return payload, nil
		}
		if !known.began.Before(came) {
			break
		}
	}
	return nil, cmp.Or(known.fault, identity.ErrUnauthenticated)
}

func (s *source) open(known *snapshot, token *jose.JSONWebSignature) (payload []byte, fits bool) {
	if time.Since(known.fetched) > s.issuer.RefreshEvery+outageGrace {
		return nil, false
	}
	return known.keys.open(token)
}

// refresh starts a fetch unless one is under way. The fetch belongs to no request, so none can cancel it for the rest.
func (s *source) refresh(transport http.RoundTripper) <-chan singleflight.Result {
	return s.fetching.DoChan("", func() (any, error) {
		next := *s.latest.Load()
		time.Sleep(time.Until(next.ended.Add(fetchPause)))
		next.began = time.Now()
		keys, err := fetchKeys(transport, s.issuer)
		if err == nil {
			next.keys, next.fetched = keys, next.began
		} else if !next.down() {
			s.logger.Warn("an issuer's keys cannot be fetched", "audience", s.issuer.Audience, "error", err)
		}
		next.ended, next.fault = time.Now(), err
		s.latest.Store(&next)
		return nil, nil
	})
}
