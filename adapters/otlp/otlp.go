// Package otlp sends OpenTelemetry spans to a collector, as protobuf over HTTP. Spans hold ids and codes only.
package otlp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"

	"github.com/countersign-engine/countersign/eventstore"
)

const (
	queueSize   = 1 << 14
	batchSize   = 1024
	sendEvery   = time.Second
	sendTimeout = 5 * time.Second
	maxAnswer   = 64 << 10
)

// Collector is where spans go.
type Collector struct {
	// URL is the whole address, with its path.
	URL       *url.URL
	Header    http.Header
	Transport http.RoundTripper
}

// step is done on the exporter's goroutine, so that a request pays only for queueing it.
type step func(*Converter) *trace.Span

// Exporter never holds up its callers: what the collector does not take in time is lost.
type Exporter struct {
	collector Collector
	logger    *slog.Logger
	lost      func(spans int)
	queue     chan step
	failing   bool
}

// NewExporter returns an exporter that tells lost of what it drops.
func NewExporter(collector Collector, logger *slog.Logger, lost func(spans int)) *Exporter {
	return &Exporter{collector: collector, logger: logger, lost: lost, queue: make(chan step, queueSize)}
}

// Committed takes the events that this node has committed.
func (x *Exporter) Committed(events []eventstore.Event) {
	for i := range events {
		if conversions[events[i].Type] != nil {
			e := events[i].Envelope
			x.offer(func(c *Converter) *trace.Span { return c.Span(&e) })
		}
	}
}

func (x *Exporter) offer(s step) {
	select {
	case x.queue <- s:
	default:
		x.lost(1)
	}
}

// Run sends spans until ctx ends, and then those that are left.
func (x *Exporter) Run(ctx context.Context) {
	ticker := time.NewTicker(sendEvery)
	defer ticker.Stop()
	var (
		converter = NewConverter()
		batch     []*trace.Span
	)
	take := func(s step) {
		if span := s(converter); span != nil {
			batch = append(batch, span)
		}
	}
	for ctx.Err() == nil {
		select {
		case s := <-x.queue:
			if take(s); len(batch) < batchSize {
				continue
			}
		case <-ticker.C:
		case <-ctx.Done():
			continue
		}
		x.send(batch)
		batch = nil
	}
	for range len(x.queue) {
		take(<-x.queue)
	}
	x.send(batch)
}

// send logs the first failure of a run.
func (x *Exporter) send(spans []*trace.Span) {
	if len(spans) == 0 {
		return
	}
	err := x.post(spans)
	if err != nil {
		x.lost(len(spans))
		if !x.failing {
			x.logger.Warn("spans are being lost, since the collector does not take them", "error", err)
		}
	}
	x.failing = err != nil
}

// post quotes neither the URL nor the answer, since either can hold a secret.
func (x *Exporter) post(spans []*trace.Span) error {
	body, err := Encode(spans)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), sendTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, x.collector.URL.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = x.collector.Header.Clone()
	request.Header.Set("Content-Type", "application/x-protobuf")
	response, err := x.collector.Transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer) // Reading it lets the connection be used again.
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d", response.StatusCode)
	}
	return nil
}
