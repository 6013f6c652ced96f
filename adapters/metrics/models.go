package metrics

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/countersign-engine/countersign/domain/money"
	"github.com/countersign-engine/countersign/domain/usage"
)

const (
	smallAnswer  = 1 << 10
	mediumAnswer = 100 << 10
)

// slowSeconds has the bounds that the objectives name.
var slowSeconds = []float64{.01, .05, .1, .25, .5, 1, 2, 5, 10, 30, 60, 300}

// answerLabels have values that come from the catalog, and never from a request or a provider.
var answerLabels = []string{"model", "region", "size"}

func sizeOf(answerBytes int) string {
	switch {
	case answerBytes <= smallAnswer:
		return "small"
	case answerBytes <= mediumAnswer:
		return "medium"
	}
	return "large"
}

func counter(factory promauto.Factory, name, help string, labels ...string) *prometheus.CounterVec {
	return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func answerTimes(factory promauto.Factory, name, help string, labels ...string) *prometheus.HistogramVec {
	return factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: slowSeconds}, slices.Concat(answerLabels, labels))
}

// models measures attempts at model calls.
type models struct {
	attempts, fallbacks, tokens, cost *prometheus.CounterVec
	firstToken, gap, duration, lag    *prometheus.HistogramVec
}

func newModels(f promauto.Factory) models {
	return models{
		attempts:   counter(f, "countersign_model_attempts_total", "Attempts at model calls, by how they ended.", "model", "region", "code", "status"),
		fallbacks:  counter(f, "countersign_model_fallbacks_total", "Attempts in which this model stood in for another.", "model", "region"),
		tokens:     counter(f, "countersign_model_tokens_total", "Tokens used.", "model", "region", "direction", "estimated"),
		cost:       counter(f, "countersign_model_cost_total", "Cost at the catalog's prices.", "model", "region", "currency"),
		firstToken: answerTimes(f, "countersign_model_first_token_seconds", "Time from asking a provider to its first text."),
		gap:        answerTimes(f, "countersign_model_longest_gap_seconds", "The longest pause within each answer."),
		duration:   answerTimes(f, "countersign_model_attempt_seconds", "Time that attempts took."),
		lag:        answerTimes(f, "countersign_ledger_lag_seconds", "Time from the end of an attempt until reports have it."),
	}
}

func (m models) settled(c *usage.Called) {
	status, estimated, size := "", strconv.FormatBool(c.Estimated), sizeOf(c.AnswerBytes)
	if http.StatusText(c.Status) != "" {
		status = strconv.Itoa(c.Status)
	}
	m.attempts.WithLabelValues(c.Model, c.Region, cmp.Or(string(c.Code), ok), status).Inc()
	if c.FallbackFrom != "" {
		m.fallbacks.WithLabelValues(c.Model, c.Region).Inc()
	}
	m.tokens.WithLabelValues(c.Model, c.Region, "input", estimated).Add(float64(c.Usage.InputTokens))
	m.tokens.WithLabelValues(c.Model, c.Region, "output", estimated).Add(float64(c.Usage.OutputTokens))
	m.cost.WithLabelValues(c.Model, c.Region, c.Currency).Add(float64(c.Cost) / float64(money.Unit))
	m.duration.WithLabelValues(c.Model, c.Region, size).Observe(milliseconds(c.DurationMs).Seconds())
	if c.AnswerBytes > 0 {
		m.firstToken.WithLabelValues(c.Model, c.Region, size).Observe(milliseconds(c.FirstTextMs).Seconds())
		m.gap.WithLabelValues(c.Model, c.Region, size).Observe(milliseconds(c.LongestGapMs).Seconds())
	}
}

// Entered times an attempt's way into the usage tables.
func (m *Metrics) Entered(c *usage.Called, settled time.Time) {
	m.models.lag.WithLabelValues(c.Model, c.Region, sizeOf(c.AnswerBytes)).Observe(max(0, time.Since(settled).Seconds()))
}

func milliseconds(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }
