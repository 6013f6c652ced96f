package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

// An oldQuery reads something that the fill wrote, and reports whether it came back whole.
type oldQuery struct {
	name string
	ask  func(ctx context.Context, user contracts.Client, v visit) (whole bool, err error)
}

func oldQueries(auditor contracts.Client) []oldQuery {
	trace := func(ctx context.Context, id string) (bool, error) {
		found, err := auditor.Trace(ctx, id, "")
		return len(found.Steps) > 1, err
	}
	return []oldQuery{
		{"A command", func(ctx context.Context, user contracts.Client, v visit) (bool, error) {
			found, err := user.Command(ctx, v.command)
			return found.State == contracts.StateSucceeded && len(found.Result) > 0, err
		}},
		{"A turn", func(ctx context.Context, user contracts.Client, v visit) (bool, error) {
			found, err := user.Turn(ctx, v.turn)
			return found.Text != "", err
		}},
		{"A command's trace", func(ctx context.Context, _ contracts.Client, v visit) (bool, error) {
			return trace(ctx, v.commandTrace)
		}},
		{"A turn's trace", func(ctx context.Context, _ contracts.Client, v visit) (bool, error) { return trace(ctx, v.turnTrace) }},
	}
}

// timeQueries asks one at a time, each about another subject, so that no query fills a cache for the next.
func (b *bench) timeQueries(ctx context.Context, in *instance, visits []visit, each int) error {
	engine := in.goClient()
	queries := oldQueries(engine)
	if each = min(each, len(visits)/len(queries)); each < 1 {
		return fmt.Errorf("nothing to ask: --queries must be positive, and the store needs %d subjects", len(queries))
	}
	rand.Shuffle(len(visits), func(i, j int) { visits[i], visits[j] = visits[j], visits[i] })
	took := make([][]time.Duration, len(queries))
	for i, v := range visits[:each*len(queries)] {
		token, err := engine.MintToken(ctx, contracts.TokenRequest{User: subjectName(v.subject)})
		if err != nil {
			return err
		}
		kind, began := i%len(queries), time.Now()
		if whole, err := queries[kind].ask(ctx, engine.As(token.Token), v); err != nil {
			return fmt.Errorf("%s: %w", queries[kind].name, err)
		} else if !whole {
			return fmt.Errorf("%s of %s is incomplete", queries[kind].name, subjectName(v.subject))
		}
		took[kind] = append(took[kind], time.Since(began))
	}
	fmt.Fprint(b.out, "\n### Queries of random old ids, after a restart\n\n")
	writeHeader(b.out, "Query", "Asked", "p50 ms", "p99 ms")
	for kind, query := range queries {
		p50, p99 := p50AndP99(took[kind])
		writeRow(b.out, query.name, strconv.Itoa(each), decimal(p50, 2), decimal(p99, 2))
	}
	return nil
}
