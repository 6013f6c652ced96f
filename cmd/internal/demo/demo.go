// Package demo puts the demo hospital behind an engine, and books appointments through the public API.
package demo

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"time"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/adapters/standin"
	"github.com/countersign-engine/countersign/adapters/terminal"
	"github.com/countersign-engine/countersign/cmd/internal/folder"
	"github.com/countersign-engine/countersign/cmd/internal/node"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/skill"
)

// speakingDelay makes the stand-in slow enough for its streaming to be seen.
const speakingDelay = 15 * time.Millisecond

// Demo is a running engine, hospital and, unless it was given a real model, stand-in.
type Demo struct {
	URL          string `json:"url"`
	ClientSecret string `json:"clientSecret"`
	HospitalURL  string `json:"hospitalUrl"`

	engine   *node.Node
	hospital *http.Server
	// standIn is nil if the model is real.
	standIn  *http.Server
	model    Model
	terminal terminal.Terminal
}

// Start runs the demo with its data in the folder, and one of the hospital's catalogs.
func Start(ctx context.Context, listen, data string, source []byte, model Model, logger *slog.Logger) (*Demo, error) {
	if err := claim(data); err != nil {
		return nil, err
	}
	d := &Demo{ClientSecret: rand.Text(), model: model}
	var err error
	if d.hospital, d.HospitalURL, err = serve(hospital.New(hospital.Options{})); err != nil {
		return nil, err
	}
	if err = d.standInIfNeeded(); err != nil {
		_ = d.hospital.Close()
		return nil, err
	}
	config := node.Config{Storage: node.Storage{Data: data}, Env: d.variable, Listen: listen, Logger: logger}
	d.terminal = Terminal(d.kiosk)
	config.Pages = map[string]http.Handler{terminal.Path: d.terminal.Handler()}
	if config.Catalog, config.Skills, err = d.catalog(source); err == nil {
		d.engine, err = node.Start(ctx, config)
	}
	if err != nil {
		d.closeServers()
		return nil, err
	}
	d.URL = d.engine.URL
	if err := d.putDocuments(ctx); err != nil {
		d.Stop()
		return nil, err
	}
	return d, nil
}

func (d *Demo) standInIfNeeded() (err error) {
	if d.model.URL == "" {
		var url string
		d.standIn, url, err = serve(standin.Model{Delay: speakingDelay})
		d.model = Model{URL: url + "/v1", Name: standin.Name}
	}
	return err
}

// catalog is the hospital's, with leave to reach the model even at a private address.
func (d *Demo) catalog(source []byte) (*catalog.Catalog, skill.Set, error) {
	skills, err := folder.Skills(hospital.Skills())
	if err != nil {
		return nil, nil, err
	}
	source = bytes.Replace(source, []byte("allow: ["), []byte(`allow: ["${DEMO_MODEL_HOST}", `), 1)
	parsed, err := catalog.Parse(source, d.variable)
	return parsed, skills, err
}

func (d *Demo) kiosk() contracts.Client {
	return contracts.Client{URL: d.URL, Credential: d.ClientSecret}
}

func (d *Demo) putDocuments(ctx context.Context) error {
	for name, text := range hospital.Documents() {
		if _, err := d.kiosk().PutDocument(ctx, name, text); err != nil {
			return err
		}
	}
	return nil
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
		"DEMO_MODEL_URL": d.model.URL, "DEMO_MODEL_HOST": d.model.host(),
		"DEMO_MODEL_KEY": cmp.Or(d.model.Key, "no-key-was-given"), "DEMO_MODEL": d.model.Name,
	}[name]
	return value, ok
}

// Stop stops the engine, and then the hospital that it may still be writing to.
func (d *Demo) Stop() {
	d.engine.Stop()
	d.closeServers()
}

func (d *Demo) closeServers() {
	if d.standIn != nil {
		_ = d.standIn.Close()
	}
	_ = d.hospital.Close()
}
