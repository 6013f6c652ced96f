package contracts

import (
	"context"
	"net/http"
)

// Checkpoint signs the present end of the log. Like all the calls in this file, it needs the scope admin.
func (c Client) Checkpoint(ctx context.Context) (Checkpoint, error) {
	return send[Checkpoint](ctx, c, http.MethodGet, "/v2/log/checkpoint", noBody{})
}

// Verify recomputes the log's hash chain, and compares it with checkpoints. Any finding makes it fail with
// CHAIN_BROKEN, and that Problem has the Verification.
func (c Client) Verify(ctx context.Context, checkpoints ...string) (Verification, error) {
	return send[Verification](ctx, c, http.MethodPost, "/v2/log/verification", VerificationRequest{Checkpoints: checkpoints})
}

// CompareCheckpoints is Verify without recomputing the chain, for all but the last part of a long list.
func (c Client) CompareCheckpoints(ctx context.Context, checkpoints ...string) (Verification, error) {
	return send[Verification](ctx, c, http.MethodPost, "/v2/log/verification", VerificationRequest{Checkpoints: checkpoints, SkipChain: true})
}

// StartRebuild begins a rebuild of the projections, unless one is running, and returns its progress.
func (c Client) StartRebuild(ctx context.Context) (Rebuild, error) {
	return send[Rebuild](ctx, c, http.MethodPost, "/v2/projections/rebuild", noBody{})
}

// Rebuild returns the progress of the latest rebuild.
func (c Client) Rebuild(ctx context.Context) (Rebuild, error) {
	return send[Rebuild](ctx, c, http.MethodGet, "/v2/projections/rebuild", noBody{})
}
