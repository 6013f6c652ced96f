package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/adapters/bus"
	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/commands/reapply"
	"github.com/countersign-engine/countersign/contracts"
)

type reapplyCommand struct {
	Files []string `arg:"" optional:"" help:"Files with one fact on each line, oldest first. - is standard input. With none, the facts come from --nats."`
	storageFlags
	natsFlags
}

func (c *reapplyCommand) Run(ctx context.Context) error {
	storage, err := c.storage()
	if err != nil {
		return err
	}
	if len(c.Files) == 0 && c.URL == "" {
		return errors.New("give files of facts, or --nats")
	}
	report, err := storage.Reapply(ctx, func(installation string, take func(contracts.Fact) error) error {
		if len(c.Files) == 0 {
			return c.fromNATS(ctx, installation, take)
		}
		return c.fromFiles(take)
	}, newLogger(slog.LevelWarn))
	if err != nil {
		return err
	}
	return printReapplied(report)
}

func (c *reapplyCommand) fromNATS(ctx context.Context, installation string, take func(contracts.Fact) error) error {
	server, err := c.server()
	if err != nil {
		return err
	}
	connection, err := bus.Dial(ctx, server)
	if err != nil {
		return err
	}
	defer connection.Close()
	return connection.ReadFacts(ctx, installation, take)
}

func (c *reapplyCommand) fromFiles(take func(contracts.Fact) error) (err error) {
	for i := 0; i < len(c.Files) && err == nil; i++ {
		err = eachLine(c.Files[i], func(line []byte) error {
			var fact contracts.Fact
			if json.Unmarshal(line, &fact) != nil {
				return errors.New("this is not a fact in JSON")
			}
			return take(fact)
		})
	}
	return err
}

func printReapplied(r reapply.Report) error {
	display.Printf(os.Stdout, "Applied again: revocations made or lifted %d, legal holds placed or lifted %d, erasures %d, commands %d.",
		r.Access, r.Holds, r.Erasures, r.Commands)
	if r.Foreign > 0 {
		display.Printf(os.Stdout, "Facts of other installations, left out: %d.", r.Foreign)
	}
	if r.Unseen > 0 {
		display.Printf(os.Stdout, "Positions after %d that no fact was given for: %d. Whatever happened there is still lost.", r.RestoredTo, r.Unseen)
	}
	if len(r.Refused) > 0 {
		return fmt.Errorf("a legal hold keeps these subjects from being erased again: %v; lift it, and run this again", r.Refused)
	}
	return nil
}
