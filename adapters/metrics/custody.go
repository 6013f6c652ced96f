package metrics

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/countersign-engine/countersign/contracts"
)

// WatchSecrets adds the alarm for stored keys. count tries to open those that the catalog names.
func (m *Metrics) WatchSecrets(count func(context.Context, contracts.SecretState) (int64, error)) {
	for label, state := range map[string]contracts.SecretState{"missing": contracts.SecretMissing, "unreadable": contracts.SecretUnreadable} {
		m.gauge(prometheus.GaugeOpts{
			Name: "countersign_unusable_secrets", Help: "Stored keys that the catalog names, and this node cannot use.",
			ConstLabels: prometheus.Labels{"state": label},
		}, func(ctx context.Context) (int64, error) { return count(ctx, state) })
	}
}
