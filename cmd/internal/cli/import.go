package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/cmd/internal/importer"
)

type importCommand struct {
	Server string   `arg:"" help:"The URL of the MCP server's Streamable HTTP endpoint."`
	Tenant string   `required:"" help:"The tenant that the tools will belong to."`
	Header []string `sep:"none" placeholder:"'NAME: VALUE'" help:"A secret header, whose value names an environment variable as a credential in a catalog does. It may be repeated."`
	Allow  []string `placeholder:"HOST" help:"A private host, address or network that may be reached. It goes into egress.allow."`
}

func (c *importCommand) Run(ctx context.Context) error {
	server := importer.Server{URL: c.Server, Tenant: c.Tenant, Headers: map[string]string{}, Allow: c.Allow, Env: os.LookupEnv}
	for _, line := range c.Header {
		name, value, ok := strings.Cut(line, ":")
		if !ok {
			return errors.New("--header must be written in single quotes, as 'Authorization: Bearer ${NAME}'")
		}
		server.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	draft, err := importer.Import(ctx, server)
	for _, note := range draft.Notes {
		display.Printf(os.Stderr, "warning: %s", note)
	}
	if err != nil {
		return err
	}
	if _, err := os.Stdout.WriteString(draft.Text); err != nil {
		return err
	}
	display.Printf(os.Stderr, "drafted %d of %d tools, all as L2", draft.Drafted, draft.Found)
	return nil
}
