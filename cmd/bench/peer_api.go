package main

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
)

const peerPoolSize, peerWorkers = 10, 128

var errNotPending = errors.New("the command does not await confirmation")

// A backend is what a peer adds to the API that all peers share.
type backend interface {
	// prepare returns once the command is durable.
	prepare(context.Context, peerCommand) error
	// confirm is given a command's id, subject and digest. It returns the
	// downstream's answer once that is durable.
	confirm(context.Context, peerCommand) (json.RawMessage, error)
	// execute stores a command that needs no confirmation, and then answers as confirm does.
	execute(context.Context, peerCommand) (json.RawMessage, error)
}

// peerCommand is both request and answer, in the engine's shapes.
type peerCommand struct {
	ID        string          `json:"commandId"`
	Subject   string          `json:"subject,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Digest    string          `json:"digest,omitempty"`
	State     string          `json:"state,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
}

// launchPeer mints nothing. A peer checks no credentials, and its token is the subject's name.
func launchPeer(ctx context.Context, in *instance, undo *cleanup) error {
	for i := range subjects {
		in.tokens = append(in.tokens, subjectName(i))
	}
	return in.spawnChild(ctx, childSpec{Name: in.name, Listen: in.addr, Level: in.level, Database: in.database, StubURL: in.stub.url(), Clients: in.clients}, undo)
}

func servePeer(ctx context.Context, spec childSpec, mux *http.ServeMux) error {
	config, err := pgxpool.ParseConfig(spec.Database)
	if err != nil {
		return err
	}
	config.MaxConns = peerPoolSize
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	b, err := systemNamed(spec.Name, spec.Level).serve(ctx, pool, spec)
	routePeer(mux, b, spec.Level)
	return err
}

func routePeer(mux *http.ServeMux, b backend, l level) {
	mux.Handle("POST /v2/commands", peerRoute(http.StatusCreated, func(r *http.Request, c *peerCommand) error {
		id, err := uuid.NewV7()
		if err != nil {
			return err
		}
		digest := sha256.Sum256(c.Arguments)
		c.ID, c.Digest, c.State = id.String(), hex.EncodeToString(digest[:]), "PREPARED"
		if l == l2 {
			return b.prepare(r.Context(), *c)
		}
		c.Result, err = b.execute(r.Context(), *c)
		c.State = stateSucceeded
		return err
	}))
	mux.Handle("POST /v2/commands/{id}/confirm", peerRoute(http.StatusOK, func(r *http.Request, c *peerCommand) (err error) {
		c.ID, c.State = r.PathValue("id"), stateSucceeded
		c.Result, err = b.confirm(r.Context(), *c)
		return err
	}))
}

func peerRoute(status int, handle func(*http.Request, *peerCommand) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := peerCommand{Subject: strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")}
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(&c); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if err := handle(r, &c); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(c) // fails only when the driver has left
	}
}
