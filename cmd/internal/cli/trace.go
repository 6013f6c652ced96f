package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/adapters/otlp"
	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
)

type traceCommand struct {
	TraceID string `arg:"" help:"32 hex digits."`
	JSON    bool   `xor:"form" help:"Print every field, as JSON."`
	OTLP    string `name:"otlp" xor:"form" placeholder:"FILE" help:"Save its spans, with no content, as the body of an OTLP/HTTP request."`
	serverFlags
}

func (c *traceCommand) Run(ctx context.Context) error {
	if event.ParseTrace(c.TraceID) == uuid.Nil {
		return errors.New("a trace id is 32 hex digits, as in a command's traceId")
	}
	var whole contracts.Trace
	err := eachPage(func(cursor string) (string, error) {
		page, err := c.client().Trace(ctx, c.TraceID, cursor)
		whole.TraceID, whole.Steps = page.TraceID, append(whole.Steps, page.Steps...)
		whole.RelatedTraceIDs = appendNew(whole.RelatedTraceIDs, page.RelatedTraceIDs)
		return page.NextCursor, err
	})
	switch {
	case err != nil:
		return c.explain(err)
	case c.JSON:
		return printJSON(whole)
	case c.OTLP != "":
		return saveSpans(c.OTLP, whole)
	}
	return display.Trace(os.Stdout, whole)
}

func appendNew(ids, more []string) []string {
	return append(ids, slices.DeleteFunc(more, func(id string) bool { return slices.Contains(ids, id) })...)
}

func saveSpans(path string, trace contracts.Trace) error {
	spans := otlp.Stored(trace)
	if len(spans) == 0 {
		return errors.New("the trace has no spans: no turn, model call, read or write in it has ended")
	}
	body, err := otlp.Encode(spans)
	if err != nil {
		return err
	}
	return os.WriteFile(path, body, 0o600)
}
