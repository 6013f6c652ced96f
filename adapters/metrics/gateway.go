package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/countersign-engine/countersign/domain/catalog"
)

// Gateway counts what the model gateway does that the log does not show.
type Gateway struct {
	admissions *prometheus.HistogramVec
	clients    *prometheus.CounterVec
	cached     prometheus.Gauge
	circuits   *prometheus.CounterVec
}

// Gateway registers the gateway's metrics.
func (m *Metrics) Gateway() *Gateway {
	factory := promauto.With(m.registry)
	return &Gateway{
		admissions: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "countersign_admission_seconds", Help: "Time to admit or refuse a turn that asks a model.", Buckets: seconds,
		}, []string{"model", "region", "code"}),
		clients: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "countersign_model_client_lookups_total", Help: "Looks into the cache of provider clients.",
		}, []string{"result"}),
		cached: factory.NewGauge(prometheus.GaugeOpts{Name: "countersign_model_clients", Help: "Provider clients in the cache."}),
		circuits: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "countersign_model_circuit_changes_total", Help: "States that circuits have entered.",
		}, []string{"model", "region", "state"}),
	}
}

// Admitted times an admission.
func (g *Gateway) Admitted(target catalog.Target, code string, took time.Duration) {
	g.admissions.WithLabelValues(target.Model, target.Provider.Region, code).Observe(took.Seconds())
}

// ClientUsed counts a look into the cache.
func (g *Gateway) ClientUsed(built bool, cached int) {
	result := "hit"
	if built {
		result = "built"
	}
	g.clients.WithLabelValues(result).Inc()
	g.cached.Set(float64(cached))
}

// CircuitMoved counts a circuit's new state.
func (g *Gateway) CircuitMoved(target catalog.Target, state string) {
	g.circuits.WithLabelValues(target.Model, target.Provider.Region, state).Inc()
}
