// Package demo puts the demo hospital behind an engine, and books an appointment through the public API.
package demo

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"time"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/node"
	"github.com/countersign-engine/countersign/domain/catalog"
)

// Demo is a running engine and hospital.
type Demo struct {
	URL          string `json:"url"`
	ClientSecret string `json:"clientSecret"`
	HospitalURL  string `json:"hospitalUrl"`

	engine   *node.Node
	hospital *http.Server
}

// Start runs the demo with its data in the folder.
func Start(ctx context.Context, listen, data string, logger *slog.Logger) (*Demo, error) {
	if err := claim(data); err != nil {
		return nil, err
	}
	listener, err := node.Listen("127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	d := &Demo{
		ClientSecret: rand.Text(), HospitalURL: "http://" + listener.Addr().String(),
		hospital: &http.Server{Handler: hospital.New(hospital.Options{}), ReadHeaderTimeout: 10 * time.Second},
	}
	go func() { _ = d.hospital.Serve(listener) }()
	config := node.Config{Storage: node.Storage{Data: data}, Env: d.variable, Listen: listen, Logger: logger}
	if config.Catalog, err = catalog.Parse(hospital.Catalog, d.variable); err == nil {
		d.engine, err = node.Start(ctx, config)
	}
	if err != nil {
		_ = d.hospital.Close()
		return nil, err
	}
	d.URL = d.engine.URL
	return d, nil
}

func (d *Demo) variable(name string) (string, bool) {
	value, ok := map[string]string{"DEMO_CLIENT_SECRET": d.ClientSecret, "DEMO_HOSPITAL_URL": d.HospitalURL}[name]
	return value, ok
}

// Stop stops the engine, and then the hospital that it may still be writing to.
func (d *Demo) Stop() {
	d.engine.Stop()
	_ = d.hospital.Close()
}
