package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/countersign-engine/countersign/adapters/provider"
	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/commands/probe"
	"github.com/countersign-engine/countersign/domain/catalog"
)

type probeCommand struct {
	Name    string `arg:"" help:"The provider."`
	Catalog string `required:"" placeholder:"FILE" help:"The catalog file. Its variables must be set."`
	Tenant  string `help:"The provider's tenant, if several have a provider of that name."`
	Model   string `help:"Which of the provider's models to try. The first by default."`
	JSON    bool   `help:"Print the report as one line of JSON."`
}

func (c *probeCommand) Run(ctx context.Context) error {
	prepared, err := c.prepare()
	if err != nil {
		return err
	}
	report, err := prepared.Run(ctx)
	if err != nil {
		return err
	}
	if err := c.print(report); err != nil || report.Verdict == probe.Pass {
		return err
	}
	return fmt.Errorf("the provider %s did not pass the probe", c.Name)
}

func (c *probeCommand) prepare() (p probe.Probe, err error) {
	parsed, err := parseCatalog(c.Catalog)
	if err != nil {
		return p, err
	}
	warn(c.Catalog, parsed.Warnings)
	if p.Provider, err = c.provider(parsed); err == nil {
		p.Completer = provider.Connect(p.Provider, &parsed.Egress)
		p.Model, err = c.model(p.Provider)
	}
	if err == nil && p.Provider.StoredKey != "" {
		// No engine gives a stored key out.
		p.Provider.APIKey, err = readKey()
	}
	return p, err
}

func (c *probeCommand) provider(in *catalog.Catalog) (*catalog.Provider, error) {
	return entryNamed(c.Catalog, "provider", c.Name, c.Tenant, in.Providers(), func(p *catalog.Provider) (string, string) { return p.Name, p.Tenant })
}

func (c *probeCommand) model(of *catalog.Provider) (string, error) {
	switch {
	case of.Kind == catalog.FastGPT && c.Model != "":
		return "", fmt.Errorf("%s is a FastGPT app, which chooses its own model; leave --model out", of.Name)
	case of.Kind == catalog.FastGPT:
		return "", nil
	case len(of.Models) == 0:
		return "", fmt.Errorf("%s lists no models; add one to its models", of.Name)
	case c.Model != "" && !slices.Contains(of.Models, c.Model):
		return "", fmt.Errorf("--model must be one that %s lists: %.500s", of.Name, strings.Join(of.Models, ", "))
	}
	return cmp.Or(c.Model, of.Models[0]), nil
}

func (c *probeCommand) print(report probe.Report) error {
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(report)
	}
	for _, check := range report.Checks {
		display.Printf(os.Stdout, "%-9s  %-14s  %s", check.Verdict, check.Name, strings.Join(check.Reasons, "; "))
	}
	display.Printf(os.Stdout, "%s: %s", strings.TrimSpace(report.Provider+" "+report.Model), report.Verdict)
	return nil
}
