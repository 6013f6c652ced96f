package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Knowledge counts what is done with skills and documents.
type Knowledge struct {
	reloads    *prometheus.CounterVec
	retrievals *prometheus.HistogramVec
	hits       prometheus.Histogram
}

// Knowledge adds those metrics to the registry, which can be done once.
func (m *Metrics) Knowledge(countSkills func(context.Context) (int64, error)) *Knowledge {
	m.gauge(prometheus.GaugeOpts{Name: "countersign_skills", Help: "Skills in force, of all tenants."}, countSkills)
	factory := promauto.With(m.registry)
	return &Knowledge{
		reloads: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "countersign_skill_reloads_total", Help: "Requests to reload the skills.",
		}, []string{"outcome"}),
		retrievals: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "countersign_retrieval_seconds", Help: "Time that searches of documents took.", Buckets: seconds,
		}, []string{"outcome"}),
		hits: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "countersign_retrieval_hits", Help: "Passages that each search returned.", Buckets: []float64{0, 1, 2, 5, 10, 20},
		}),
	}
}

// SkillsReloaded counts a request to reload the skills.
func (k *Knowledge) SkillsReloaded(outcome string) { k.reloads.WithLabelValues(outcome).Inc() }

// Retrieved counts a search.
func (k *Knowledge) Retrieved(outcome string, passages int, took time.Duration) {
	k.retrievals.WithLabelValues(outcome).Observe(took.Seconds())
	k.hits.Observe(float64(passages))
}
