package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
)

type eraseCommand struct {
	Subject string `arg:"" optional:"" help:"Whom to erase, as tokens name them."`
	Ref     string `placeholder:"UUID" help:"In place of the subject: the subjectRef of an earlier erasure, to apply it again after a restore."`
	serverFlags
}

func (c *eraseCommand) Run(ctx context.Context) error {
	erasure, err := c.client().Erase(ctx, contracts.ErasureRequest{Subject: c.Subject, SubjectRef: c.Ref})
	if err != nil {
		return c.explain(err)
	}
	display.Printf(os.Stdout, "The subject is erased. After a restore from an earlier backup, run: countersign erase --ref %s", erasure.SubjectRef)
	return nil
}

type legalHoldCommands struct {
	Place holdPlaceCommand `cmd:"" help:"Keep a subject's content, or the whole tenant's."`
	List  holdListCommand  `cmd:"" help:"List the holds in force."`
	Lift  holdLiftCommand  `cmd:"" help:"Lift a hold."`
}

type holdPlaceCommand struct {
	Subject     string `arg:"" optional:"" help:"Whose content to keep."`
	WholeTenant bool   `help:"In place of the subject: keep everybody's."`
	Reason      string `required:"" help:"Why, such as a case number."`
	serverFlags
}

func (c *holdPlaceCommand) Run(ctx context.Context) error {
	hold, err := c.client().PlaceLegalHold(ctx, contracts.LegalHoldRequest{Subject: c.Subject, WholeTenant: c.WholeTenant, Reason: c.Reason})
	if err != nil {
		return c.explain(err)
	}
	display.Printf(os.Stdout, "The legal hold %s is in force.", hold.HoldID)
	return nil
}

type holdListCommand struct {
	serverFlags
}

func (c *holdListCommand) Run(ctx context.Context) error {
	list, err := c.client().LegalHolds(ctx)
	if err != nil {
		return c.explain(err)
	}
	if len(list.Items) == 0 {
		fmt.Println("No legal hold is in force.")
	}
	for _, hold := range list.Items {
		display.Printf(os.Stdout, "%s  %s  %s: %s", hold.HoldID, hold.PlacedAt.Format(time.RFC3339), cmp.Or(hold.Subject, "(the whole tenant)"), hold.Reason)
	}
	return nil
}

type holdLiftCommand struct {
	ID string `arg:"" help:"The hold's id."`
	serverFlags
}

func (c *holdLiftCommand) Run(ctx context.Context) error {
	if err := c.client().LiftLegalHold(ctx, c.ID); err != nil {
		return c.explain(err)
	}
	display.Printf(os.Stdout, "The legal hold %s is lifted.", c.ID)
	return nil
}
