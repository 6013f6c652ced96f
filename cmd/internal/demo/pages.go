package demo

import (
	"context"
	"crypto/rand"

	"github.com/countersign-engine/countersign/adapters/console"
	"github.com/countersign-engine/countersign/adapters/terminal"
	"github.com/countersign-engine/countersign/contracts"
)

// analystSeconds keeps the trace links of an idle tab alive. The patient's own token is renewed on demand.
const analystSeconds = 24 * 60 * 60

// Terminal is the demo's page, under a new key. It asks for the kiosk's client only once a browser signs in.
func Terminal(kiosk func() contracts.Client) terminal.Terminal {
	return terminal.Terminal{
		Key: rand.Text(), Agent: "registration", User: contracts.TokenRequest{User: "patient-3", DeviceID: "kiosk-3"},
		Analyst: contracts.TokenRequest{User: "analyst-1", Scopes: []string{"traces", "traces.content", "operate"}, TTLSeconds: analystSeconds},
		Mint: func(ctx context.Context, request contracts.TokenRequest) (contracts.Token, error) {
			return kiosk().MintToken(ctx, request)
		},
	}
}

// TerminalLink opens the terminal page, signed in, for as long as the demo runs.
func (d *Demo) TerminalLink() string { return d.terminal.Link(d.URL) }

// ConsoleLink does the same for the console.
func (d *Demo) ConsoleLink() string { return console.Link(d.URL, d.ClientSecret, "/console/") }
