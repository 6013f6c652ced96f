package contracts

import (
	"context"
	"net/http"
	"time"
)

// ProviderHealth is how one model has answered the node that is asked.
type ProviderHealth struct {
	Provider     string    `json:"provider"`
	Model        string    `json:"model,omitempty"`
	Region       string    `json:"region,omitempty"`
	Circuit      string    `json:"circuit" enum:"closed,half-open,open" doc:"While it is open, the model is not asked."`
	Failures     int       `json:"failures" doc:"Failed attempts in a row, since the circuit last changed."`
	LastCalledAt time.Time `json:"lastCalledAt,omitzero"`
	LastCode     string    `json:"lastCode,omitempty" doc:"Why the last attempt failed, if it did."`
}

// ProviderList is every model of a tenant.
type ProviderList struct {
	Items []ProviderHealth `json:"items"`
}

// Providers says how each of the tenant's models has answered the node that is asked.
func (c Client) Providers(ctx context.Context) (ProviderList, error) {
	return send[ProviderList](ctx, c, http.MethodGet, "/v2/providers", noBody{})
}
