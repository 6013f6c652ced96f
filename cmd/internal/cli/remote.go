package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
)

type serverFlags struct {
	URL   string `default:"http://127.0.0.1:8080" help:"The engine's address."`
	Token string `required:"" help:"A client's secret or a user's token. The variable keeps it out of the process list."`
}

func (f serverFlags) client() contracts.Client {
	return contracts.Client{URL: f.URL, Credential: strings.TrimSpace(f.Token)}
}

type traceCommand struct {
	TraceID string `arg:"" help:"32 hex digits."`
	JSON    bool   `help:"Print every field, as JSON."`
	serverFlags
}

func (c *traceCommand) Run(ctx context.Context) error {
	if event.ParseTrace(c.TraceID) == uuid.Nil {
		return errors.New("a trace id is 32 hex digits, as in a command's traceId")
	}
	var whole contracts.Trace
	for cursor, more := "", true; more; more = cursor != "" {
		page, err := c.client().Trace(ctx, c.TraceID, cursor)
		if err != nil {
			return err
		}
		whole.TraceID, whole.Steps, cursor = page.TraceID, append(whole.Steps, page.Steps...), page.NextCursor
	}
	if !c.JSON {
		return display.Steps(os.Stdout, whole.Steps)
	}
	text, err := json.Marshal(whole)
	if err == nil {
		_, err = fmt.Println(display.Line(string(text)))
	}
	return err
}

type verifyCommand struct {
	serverFlags
}

func (c *verifyCommand) Run(ctx context.Context) error {
	head, err := c.client().Verify(ctx)
	if err == nil {
		display.Printf(os.Stdout, "The chain is whole up to position %d, whose hash is %s.", head.Position, head.Hash)
	}
	return err
}
