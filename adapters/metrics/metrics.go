// Package metrics counts what a node does, for Prometheus. No label names a tenant, tool or person,
// since the page is served without a credential.
package metrics

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

const gaugeTimeout = time.Second

var seconds = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30}

// Metrics is one node's registry.
type Metrics struct {
	registry        *prometheus.Registry
	events, denials *prometheus.CounterVec
	requests, calls *prometheus.HistogramVec
	spansLost       prometheus.Counter
	models          models
	gateway         gateway
	turns           *turns
}

// New returns a registry that already has the process's own metrics.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	return &Metrics{
		registry: registry, models: newModels(factory), gateway: newGateway(registry), turns: newTurns(factory),
		events:  counter(factory, "countersign_events_total", "Events that this node committed.", "type"),
		denials: counter(factory, "countersign_denials_total", "Requests of authenticated callers that were refused.", "code"),
		requests: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "countersign_request_seconds", Help: "Time to answer API requests.", Buckets: seconds,
		}, []string{"operation", "status"}),
		calls: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "countersign_tool_call_seconds", Help: "Time that calls of tools took.", Buckets: seconds,
		}, []string{"kind", "delivery"}),
		spansLost: factory.NewCounter(prometheus.CounterOpts{Name: "countersign_spans_lost_total", Help: "Spans that did not reach the collector."}),
	}
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

// Answered counts a request.
func (m *Metrics) Answered(operation string, status int, took time.Duration) {
	m.requests.WithLabelValues(operation, strconv.Itoa(status)).Observe(took.Seconds())
}

// Called counts a call of a tool.
func (m *Metrics) Called(kind string, report toolcall.Report) {
	m.calls.WithLabelValues(kind, string(report.Delivery)).Observe(report.Took.Seconds())
}

// SpansLost counts spans that were dropped.
func (m *Metrics) SpansLost(spans int) { m.spansLost.Add(float64(spans)) }

// Watch adds what is read from the database at each scrape. A gauge that cannot be read is NaN.
func (m *Metrics) Watch(store *eventstore.Store, views *projections.Views, followers ...string) {
	promauto.With(m.registry).NewCounterFunc(prometheus.CounterOpts{
		Name: "countersign_commits_total", Help: "Batches that this node committed.",
	}, func() float64 { return float64(store.Commits()) })
	promauto.With(m.registry).NewCounterFunc(prometheus.CounterOpts{
		Name: "countersign_database_round_trips_total", Help: "Queries and batches that this node sent to Postgres.",
	}, func() float64 { return float64(store.RoundTrips()) })
	m.gauge(prometheus.GaugeOpts{Name: "countersign_unknown_commands", Help: "Commands in doubt, on all nodes."}, views.CountUnknown)
	m.gauge(prometheus.GaugeOpts{Name: "countersign_ledger_behind_seconds", Help: "The age of the oldest event that the views lack."}, views.SecondsBehind)
	for _, follower := range followers {
		m.gauge(prometheus.GaugeOpts{
			Name: "countersign_follower_lag_events", Help: "Events that a follower of the log has yet to see.",
			ConstLabels: prometheus.Labels{"follower": follower},
		}, func(ctx context.Context) (int64, error) { return store.Lag(ctx, follower) })
	}
}

func (m *Metrics) gauge(options prometheus.GaugeOpts, read func(context.Context) (int64, error)) {
	promauto.With(m.registry).NewGaugeFunc(options, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), gaugeTimeout)
		defer cancel()
		value, err := read(ctx)
		if err != nil {
			return math.NaN()
		}
		return float64(value)
	})
}
