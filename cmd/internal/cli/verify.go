package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/eventstore"
)

var checkpointWord = regexp.MustCompile(eventstore.CheckpointPrefix + `[0-9a-z:.]*[0-9a-z]`)

type checkpointCommand struct {
	serverFlags
}

func (c *checkpointCommand) Run(ctx context.Context) error {
	checkpoint, err := c.client().Checkpoint(ctx)
	if err != nil {
		return c.explain(err)
	}
	_, err = fmt.Println(display.Line(checkpoint.Text))
	return err
}

type verifyCommand struct {
	Files []string  `arg:"" optional:"" help:"Files that hold checkpoints, such as nodes' logs. - is standard input."`
	Since time.Time `placeholder:"TIME" help:"Leave out the checkpoints from before this RFC 3339 time, such as that of a restore."`
	serverFlags

	batch []string
	taken int
}

func (c *verifyCommand) Run(ctx context.Context) error {
	for _, file := range c.Files {
		if err := c.read(ctx, file); err != nil {
			return err
		}
	}
	if len(c.Files) > 0 && c.taken == 0 {
		return errors.New("every checkpoint is from before --since")
	}
	found, err := c.outcome(c.client().Verify(ctx, c.batch...))
	if err != nil {
		return err
	}
	if c.print(found); len(found.Findings) > 0 {
		return errors.New("the log does not verify")
	}
	return nil
}

func (c *verifyCommand) read(ctx context.Context, file string) error {
	seen := false
	err := eachLine(file, func(line []byte) error {
		for _, word := range checkpointWord.FindAll(bytes.ToLower(line), -1) {
			checkpoint, err := eventstore.ParseCheckpoint(string(word))
			if seen = true; err == nil && !checkpoint.At.Before(c.Since) {
				err = c.take(ctx, checkpoint.String())
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && !seen {
		return fmt.Errorf("%s holds no checkpoint", file)
	}
	return err
}

// take adds a checkpoint to the batch. A full batch is first reduced to the few that decide its outcome.
func (c *verifyCommand) take(ctx context.Context, checkpoint string) error {
	if len(c.batch) == contracts.MaxCheckpoints {
		found, err := c.outcome(c.client().CompareCheckpoints(ctx, c.batch...))
		if err != nil {
			return err
		}
		if c.batch = nil; found.Anchor != nil {
			c.batch = append(c.batch, found.Anchor.Text)
		}
		for _, finding := range found.Findings {
			c.batch = append(c.batch, finding.Checkpoint)
		}
	}
	c.batch, c.taken = append(c.batch, checkpoint), c.taken+1
	return nil
}

// outcome takes findings for an answer.
func (c *verifyCommand) outcome(found contracts.Verification, err error) (contracts.Verification, error) {
	if broken, ok := errors.AsType[*contracts.Problem](err); ok && broken.Verification != nil && len(broken.Verification.Findings) > 0 {
		return *broken.Verification, nil
	} else if err != nil {
		return found, c.explain(err)
	}
	return found, nil
}

func (c *verifyCommand) print(found contracts.Verification) {
	for _, finding := range found.Findings {
		display.Printf(os.Stdout, "%s: %s.", finding.Kind, finding.Detail)
	}
	if len(found.Findings) == 0 {
		display.Printf(os.Stdout, "The chain is whole up to position %d, whose hash is %s.", found.Position, found.Hash)
	}
	if found.Anchor == nil {
		fmt.Println("No checkpoint covers any of it, so a rehashed chain or a cut-off tail could go unseen.")
		return
	}
	display.Printf(os.Stdout, "Checkpoints read: %d. The log is as it was signed up to position %d, at %s.",
		c.taken, found.Anchor.Position, found.Anchor.At.Format(time.RFC3339))
	if len(found.Findings) == 0 && found.Position > found.Anchor.Position {
		display.Printf(os.Stdout, "No checkpoint covers positions %d to %d.", found.Anchor.Position+1, found.Position)
	}
}
