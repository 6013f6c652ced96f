package metrics

import (
	"cmp"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/eventstore/cache"
)

const (
	maxCircuits = 4096
	// circuitMemory is how long a circuit that nobody tries is shown, since its model may have left the catalog.
	circuitMemory = time.Hour
)

var openCircuits = prometheus.NewDesc("countersign_model_open_circuits", "Circuits that are open or half open.", []string{"model", "region"}, nil)

// gateway measures what the model gateway does not write to the log.
type gateway struct {
	admission *prometheus.HistogramVec
	lookups   *prometheus.CounterVec
	clients   prometheus.Gauge
	// circuits holds 1 for each that is not closed.
	circuits cache.Cache[circuit, float64]
}

type circuit struct {
	tenant, provider string
	shown            [2]string
}

func newGateway(registry *prometheus.Registry) gateway {
	f := promauto.With(registry)
	g := gateway{
		admission: f.NewHistogramVec(prometheus.HistogramOpts{
			Name: "countersign_admission_seconds", Help: "Time to admit or refuse a turn that asks a model.", Buckets: seconds,
		}, []string{"model", "region", "code"}),
		lookups:  counter(f, "countersign_model_client_lookups_total", "Looks into the cache of provider clients.", "result"),
		clients:  f.NewGauge(prometheus.GaugeOpts{Name: "countersign_model_clients", Help: "Provider clients in the cache."}),
		circuits: cache.New(cache.Options[circuit, float64]{Size: maxCircuits, Life: circuitMemory}),
	}
	registry.MustRegister(prometheus.CollectorFunc(g.collectCircuits))
	return g
}

// collectCircuits adds up the circuits of providers that differ only in what no label may show.
func (g gateway) collectCircuits(out chan<- prometheus.Metric) {
	sums := map[[2]string]float64{}
	g.circuits.Each(func(c circuit, open float64) { sums[c.shown] += open })
	for labels, open := range sums {
		out <- prometheus.MustNewConstMetric(openCircuits, prometheus.GaugeValue, open, labels[:]...)
	}
}

// Admitted times the decision on a turn. The code is empty unless it was refused.
func (m *Metrics) Admitted(target catalog.Target, code string, took time.Duration) {
	m.gateway.admission.WithLabelValues(target.Model, target.Provider.Region, cmp.Or(code, ok)).Observe(took.Seconds())
}

// ClientUsed counts a look into the cache of clients.
func (m *Metrics) ClientUsed(built bool, cached int) {
	result := "hit"
	if built {
		result = "built"
	}
	m.gateway.lookups.WithLabelValues(result).Inc()
	m.gateway.clients.Set(float64(cached))
}

// CircuitMoved notes a circuit's new state.
func (m *Metrics) CircuitMoved(target catalog.Target, state string) {
	p, open := target.Provider, 1.0
	if state == "closed" {
		open = 0
	}
	m.gateway.circuits.Set(circuit{p.Tenant, p.Name, [2]string{target.Model, p.Region}}, open)
}
