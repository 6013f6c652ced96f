package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

// holdStreams has every subject read a long answer at once, and fails if any text is lost.
func holdStreams(ctx context.Context, client contracts.Client, in *instance, out io.Writer) error {
	var (
		got     = make([]arrivals, subjects)
		errs    = make([]error, subjects)
		reading sync.WaitGroup
	)
	for i := range subjects {
		reading.Go(func() { got[i], errs[i] = readLong(ctx, client.As(in.tokens[i])) })
	}
	reading.Wait()
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return in.explain(errs[i])
	}
	var (
		frames int
		took   []time.Duration
	)
	for _, stream := range got {
		frames, took = frames+stream.deltas, append(took, stream.at[contracts.FrameTurnCompleted])
	}
	slices.Sort(took)
	fmt.Fprintf(out, "\n### %d streams, each of %d pieces in %s\n\n", subjects, longDeltas, longDeltas*deltaEvery)
	fmt.Fprintf(out, "| Engine's peak resident MiB | Frames a stream | Turn's p50 s | Turn's p99 s |\n|--:|--:|--:|--:|\n| %s | %d | %.1f | %.1f |\n",
		decimal(in.process.peakMiB(), 0), frames/subjects, percentile(took, 50).Seconds(), percentile(took, 99).Seconds())
	return nil
}

func readLong(ctx context.Context, user contracts.Client) (arrivals, error) {
	term, err := openTerminal(ctx, user, "plain")
	if err != nil {
		return arrivals{}, err
	}
	got, err := term.say(ctx, contracts.TurnRequest{Text: "long"}, contracts.FrameMessageDelta)
	if err == nil && got.text != longDeltas*len(deltaText) {
		err = errors.New("a stream lost or repeated text")
	}
	return got, err
}
