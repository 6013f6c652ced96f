package cli

import (
	"context"
	"log/slog"
	"net/http"
	_ "net/http/pprof" // It registers with the default mux, which only --debug-listen serves.
	"os"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/demo"
	"github.com/countersign-engine/countersign/cmd/internal/node"
)

type serveCommand struct {
	Catalog string `required:"" placeholder:"FILE" help:"The catalog file."`
	listenFlags
	skillsFlag
	storageFlags
	natsFlags
	DebugListen string `placeholder:"ADDR" help:"Serve Go's profiles, with no credential, at this address."`
	collectorFlags
}

func (c *serveCommand) Run(ctx context.Context) (err error) {
	config := node.Config{Env: os.LookupEnv, Listen: c.Listen, Logger: newLogger(slog.LevelInfo)}
	if config.Catalog, err = parseCatalog(c.Catalog); err != nil {
		return err
	}
	if config.Skills, err = c.skills(c.Catalog); err != nil {
		return err
	}
	if config.Storage, err = c.storage(); err != nil {
		return err
	}
	if config.TLS, err = c.tls(); err != nil {
		return err
	}
	if config.NATS, err = c.server(); err != nil {
		return err
	}
	if config.Collector, err = c.collector(); err != nil {
		return err
	}
	if err := c.serveProfiles(); err != nil {
		return err
	}
	tuneRuntime(ctx)
	engine, err := node.Start(ctx, config)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	defer engine.Stop()
	if err := demo.Release(config.Data); err != nil {
		return err
	}
	config.Logger.Info("ready", "url", engine.URL, "data", config.Data)
	<-ctx.Done()
	config.Logger.Info("stopping once the writes in flight are done")
	return nil
}

func (c *serveCommand) serveProfiles() error {
	if c.DebugListen == "" {
		return nil
	}
	listener, err := node.Listen(c.DebugListen)
	if err == nil {
		go func() { _ = (&http.Server{ReadHeaderTimeout: 10 * time.Second}).Serve(listener) }()
	}
	return err
}
