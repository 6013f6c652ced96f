package cli

import (
	"crypto/tls"
	"errors"
	"fmt"

	"github.com/countersign-engine/countersign/adapters/bus"
)

type listenFlags struct {
	Listen  string `default:"127.0.0.1:8080" help:"The address of the HTTP API."`
	TLSCert string `name:"tls-cert" placeholder:"FILE" help:"Serve HTTPS with this PEM certificate and its chain."`
	TLSKey  string `name:"tls-key" placeholder:"FILE" help:"The certificate's private key."`
}

// tls is nil for plain HTTP.
func (f listenFlags) tls() (*tls.Config, error) {
	if f.TLSCert == "" && f.TLSKey == "" {
		return nil, nil
	}
	if f.TLSCert == "" || f.TLSKey == "" {
		return nil, errors.New("give --tls-cert and --tls-key together")
	}
	certificate, err := tls.LoadX509KeyPair(f.TLSCert, f.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}, nil
}

type natsFlags struct {
	URL         string `name:"nats" placeholder:"URL" help:"An outside NATS server with JetStream, or several with commas between. By default one is embedded."`
	Credentials string `name:"nats-creds" placeholder:"FILE" help:"A NATS credentials file."`
	CA          string `name:"nats-ca" placeholder:"FILE" help:"Require TLS, with a certificate from this authority."`
	Certificate string `name:"nats-cert" placeholder:"FILE" help:"A client certificate for NATS."`
	Key         string `name:"nats-key" placeholder:"FILE" help:"That certificate's private key."`
}

func (f natsFlags) server() (bus.Server, error) {
	if f.URL == "" && f != (natsFlags{}) {
		return bus.Server{}, errors.New("the embedded NATS takes no credentials or certificates; give --nats")
	}
	if (f.Certificate == "") != (f.Key == "") {
		return bus.Server{}, errors.New("give --nats-cert and --nats-key together")
	}
	return bus.Server(f), nil
}
