package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
)

type mintCommand struct {
	User         string        `arg:"" help:"Who acts."`
	Subject      string        `help:"Whom it is about. The user by default."`
	Device       string        `help:"The device. Another user's visit there ends."`
	Organisation string        `help:"The user's organisation."`
	Workspace    string        `help:"The workspace. The default one by default."`
	Attributes   string        `placeholder:"JSON" help:"An object for the catalog's expressions."`
	Scopes       []string      `help:"At most the client's. By default turns and commands."`
	TTL          time.Duration `name:"ttl" default:"15m" help:"How long it lives, from 1s to 24h."`
	JSON         bool          `help:"Print the token and its expiry as JSON."`
	serverFlags
}

func (c *mintCommand) Validate() error {
	if c.Attributes != "" && !json.Valid([]byte(c.Attributes)) {
		return errors.New(`--attributes must be a JSON object, such as {"recordId":"r-1"}`)
	}
	if c.TTL < time.Second || c.TTL > 24*time.Hour {
		return errors.New("--ttl must be from 1s to 24h")
	}
	return nil
}

func (c *mintCommand) Run(ctx context.Context) error {
	token, err := c.client().MintToken(ctx, contracts.TokenRequest{
		User: c.User, Subject: c.Subject, DeviceID: c.Device, Organisation: c.Organisation, Workspace: c.Workspace,
		Attributes: json.RawMessage(c.Attributes), Scopes: c.Scopes, TTLSeconds: int(c.TTL.Seconds()),
	})
	if err != nil {
		return c.explain(err)
	}
	if c.JSON {
		return printJSON(token)
	}
	display.Printf(os.Stdout, "%s", token.Token)
	return nil
}
