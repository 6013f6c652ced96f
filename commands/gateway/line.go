package gateway

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/eventstore/cache"
)

// maxLines bounds the cache of clients. One that is dropped closes its connections as they fall idle.
const maxLines = 512

// line is a client for one model, with its circuit.
type line struct {
	client  Client
	circuit *gobreaker.CircuitBreaker[model.Reply]
	latest  atomic.Pointer[contact]
}

// contact is how a call that reached for the provider ended.
type contact struct {
	at   time.Time
	code model.Code
}

// lines are kept under a digest of all that they were built from, so that any change makes a new one.
type lines = cache.Cache[[32]byte, *line]

func newLines() lines {
	return cache.New(cache.Options[[32]byte, *line]{Size: maxLines})
}

func (g *Gateway) lineDigest(target catalog.Target, egress *catalog.Egress, key string) [32]byte {
	return g.Journal.Store.Derive("model client", target.Provider.Digest, target.Model, key, fmt.Sprint(*egress))
}

// line builds a client once, however many turns want it at the same time.
func (g *Gateway) line(ctx context.Context, target catalog.Target, egress *catalog.Egress) (*line, error) {
	key, err := g.Key(ctx, target.Provider)
	if err != nil {
		return nil, err
	}
	built := false
	found := g.lines.Obtain(g.lineDigest(target, egress, key), func() *line {
		keyed := *target.Provider
		keyed.APIKey, built = key, true
		return &line{client: g.Connect(&keyed, egress), circuit: g.newCircuit(target)}
	})
	if g.Observer.ClientUsed(built, g.lines.Len()); built {
		g.Observer.CircuitMoved(target, gobreaker.StateClosed.String())
	}
	return found, nil
}

func (g *Gateway) newCircuit(target catalog.Target) *gobreaker.CircuitBreaker[model.Reply] {
	settings := target.Provider.Circuit
	return gobreaker.NewCircuitBreaker[model.Reply](gobreaker.Settings{
		Timeout:     settings.OpenFor,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return int(counts.ConsecutiveFailures) >= settings.Failures },
		IsExcluded: func(err error) bool {
			failure, failed := errors.AsType[*model.Error](err)
			return err != nil && (!failed || !providersOwn(failure))
		},
		OnStateChange: func(_ string, _, to gobreaker.State) { g.Observer.CircuitMoved(target, to.String()) },
	})
}

func (l *line) complete(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error) {
	reply, err := l.circuit.Execute(func() (model.Reply, error) { return l.client.Complete(ctx, request, onText) })
	if errors.Is(err, gobreaker.ErrOpenState) || errors.Is(err, gobreaker.ErrTooManyRequests) {
		return reply, &model.Error{Code: model.CircuitOpen}
	}
	if code, _ := codeOf(ctx, err); code != model.Stopped {
		l.latest.Store(&contact{time.Now().UTC(), code})
	}
	return reply, err
}
