package mcptool

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/adapters/egress"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

const (
	maxPages   = 1000
	maxListing = 16 << 20
)

// List returns each tool of the server behind a read, as the server describes it. Any secret that it echoes is hidden.
func (b *Binding) List(ctx context.Context, request toolcall.Request) ([]jsontext.Value, error) {
	s := b.newSession(toolcall.Read, request)
	defer endAll([]*session{s})
	switch report, opened := s.open(ctx); {
	case opened:
		return s.list(ctx)
	case report.Cause == toolcall.EgressRefused:
		return nil, egress.ErrRefused
	default:
		return nil, errors.New(account(report))
	}
}

type page struct {
	Tools []jsontext.Value `json:"tools"`
	Next  string           `json:"nextCursor"`
}

func (s *session) list(ctx context.Context) (tools []jsontext.Value, err error) {
	var (
		cursor string
		size   int
	)
	for seen := map[string]bool{}; !seen[cursor]; {
		if seen[cursor] = true; len(seen) > maxPages || size > maxListing {
			return nil, fmt.Errorf("tools/list: the list has over %d pages, or over %d MiB", maxPages, maxListing>>20)
		}
		p, err := s.page(ctx, cursor)
		if err != nil {
			return nil, err
		}
		for _, tool := range p.Tools {
			tools, size = append(tools, s.hide(tool)), size+len(tool)
		}
		if cursor = p.Next; cursor == "" {
			return tools, nil
		}
	}
	return nil, errors.New("tools/list: the server gave the same cursor twice, so its list never ends")
}

func (s *session) page(ctx context.Context, cursor string) (p page, err error) {
	params, err := json.Marshal(struct {
		Cursor string `json:"cursor,omitzero"`
	}{cursor})
	if err != nil {
		return p, err
	}
	result, report := s.ask(ctx, "tools/list", params)
	if result == nil {
		return p, errors.New("tools/list: " + account(report))
	}
	if json.Unmarshal(result, &p, jsontext.AllowInvalidUTF8(true)) != nil {
		return p, errors.New("tools/list: the result is not a list of tools")
	}
	return p, nil
}

func (s *session) hide(value jsontext.Value) jsontext.Value {
	if credential := s.request.Tool.Call.MCP.Server.Credential; credential != nil {
		return credential.Hidden.JSON(value)
	}
	return value
}
