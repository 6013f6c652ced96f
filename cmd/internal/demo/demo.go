// Package demo puts the demo hospital behind an engine, and books an appointment through the public API.
package demo

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"time"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/adapters/standin"
	"github.com/countersign-engine/countersign/cmd/internal/node"
	"github.com/countersign-engine/countersign/domain/catalog"
)

// speakingDelay makes the stand-in slow enough for its streaming to be seen.
const speakingDelay = 15 * time.Millisecond

// Demo is a running engine, hospital and stand-in model.
type Demo struct {
	URL          string `json:"url"`
	ClientSecret string `json:"clientSecret"`
	HospitalURL  string `json:"hospitalUrl"`

	engine          *node.Node
	hospital, model *http.Server
	modelURL        string
}

// Start runs the demo with its data in the folder.
func Start(ctx context.Context, listen, data string, logger *slog.Logger) (*Demo, error) {
	if err := claim(data); err != nil {
		return nil, err
	}
	d := &Demo{ClientSecret: rand.Text()}
	var err error
	if d.hospital, d.HospitalURL, err = serve(hospital.New(hospital.Options{})); err != nil {
		return nil, err
	}
	if d.model, d.modelURL, err = serve(standin.Model{Delay: speakingDelay}); err != nil {
		_ = d.hospital.Close()
		return nil, err
	}
	config := node.Config{Storage: node.Storage{Data: data}, Env: d.variable, Listen: listen, Logger: logger}
	if config.Catalog, err = catalog.Parse(hospital.Catalog, d.variable); err == nil {
		d.engine, err = node.Start(ctx, config)
	}
	if err != nil {
		d.closeServers()
		return nil, err
	}
	d.URL = d.engine.URL
	return d, nil
}

func serve(handler http.Handler) (server *http.Server, url string, err error) {
	listener, err := node.Listen("127.0.0.1:0")
	if err != nil {
		return nil, "", err
	}
	server = &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	return server, "http://" + listener.Addr().String(), nil
}

func (d *Demo) variable(name string) (string, bool) {
	value, ok := map[string]string{
		"DEMO_CLIENT_SECRET": d.ClientSecret, "DEMO_HOSPITAL_URL": d.HospitalURL,
		"DEMO_MODEL_URL": d.modelURL + "/v1", "DEMO_MODEL_KEY": "the-stand-in-needs-no-key", "DEMO_MODEL": standin.Name,
	}[name]
	return value, ok
}

// Stop stops the engine, and then the hospital that it may still be writing to.
func (d *Demo) Stop() {
	d.engine.Stop()
	d.closeServers()
}

func (d *Demo) closeServers() {
	_ = d.model.Close()
	_ = d.hospital.Close()
}
