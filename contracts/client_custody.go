package contracts

import (
	"context"
	"net/http"
	"net/url"
)

// SetSecret stores a provider's key, and destroys any that it replaces. It needs the scope admin.
func (c Client) SetSecret(ctx context.Context, name string, request SecretRequest) (Secret, error) {
	return send[Secret](ctx, c, http.MethodPut, "/v2/secrets/"+url.PathEscape(name), request)
}

// Secrets lists the stored keys, without their values.
func (c Client) Secrets(ctx context.Context) (SecretList, error) {
	return send[SecretList](ctx, c, http.MethodGet, "/v2/secrets", noBody{})
}

// DeleteSecret destroys a stored key. An empty tenant is the caller's own.
func (c Client) DeleteSecret(ctx context.Context, tenant, name string) error {
	query := Page{}.query(map[string]string{"tenant": tenant})
	_, err := send[noBody](ctx, c, http.MethodDelete, "/v2/secrets/"+url.PathEscape(name)+query, noBody{})
	return err
}

// KeyRing says which keys of the key ring are in use. It needs the scope admin.
func (c Client) KeyRing(ctx context.Context) (KeyRing, error) {
	return send[KeyRing](ctx, c, http.MethodGet, "/v2/keyring", noBody{})
}

// RotateKeyRing wraps everything under the key ring's newest key.
func (c Client) RotateKeyRing(ctx context.Context, options ...Option) (KeyRing, error) {
	return send[KeyRing](ctx, c, http.MethodPost, "/v2/keyring/rotation", noBody{}, options...)
}

// Erase destroys a subject's content. It needs the scope operate.
func (c Client) Erase(ctx context.Context, request ErasureRequest, options ...Option) (Erasure, error) {
	return send[Erasure](ctx, c, http.MethodPost, "/v2/erasures", request, options...)
}

// PlaceLegalHold keeps content from erasure and retention. It needs the scope operate.
func (c Client) PlaceLegalHold(ctx context.Context, request LegalHoldRequest) (LegalHold, error) {
	return send[LegalHold](ctx, c, http.MethodPost, "/v2/legal-holds", request)
}

// LegalHolds lists those in force.
func (c Client) LegalHolds(ctx context.Context) (LegalHoldList, error) {
	return send[LegalHoldList](ctx, c, http.MethodGet, "/v2/legal-holds", noBody{})
}

// LiftLegalHold ends a legal hold.
func (c Client) LiftLegalHold(ctx context.Context, id string) error {
	_, err := send[noBody](ctx, c, http.MethodDelete, "/v2/legal-holds/"+url.PathEscape(id), noBody{})
	return err
}
