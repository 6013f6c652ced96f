package upkeep

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/eventstore"
)

// Checkpoint signs the present end of the log.
func (s Service) Checkpoint(ctx context.Context, caller access.Caller) (none contracts.Checkpoint, err error) {
	if err := s.administer(ctx, caller, "checkpoint"); err != nil {
		return none, err
	}
	c, err := s.Store.Checkpoint(ctx)
	return *s.checkpointView(c), err
}

func (s Service) checkpointView(c eventstore.Checkpoint) *contracts.Checkpoint {
	return &contracts.Checkpoint{
		Text: c.String(), Installation: c.Installation, Position: c.Position, Hash: hex.EncodeToString(c.Hash), At: c.At,
		PublicKey: hex.EncodeToString(s.Store.CheckpointKey()),
	}
}

// parseCheckpoints returns them by position, and then by time.
func parseCheckpoints(texts []string) (kept []eventstore.Checkpoint, err error) {
	if len(texts) > contracts.MaxCheckpoints {
		return nil, contracts.InvalidArgument("checkpoints", fmt.Sprintf("takes at most %d", contracts.MaxCheckpoints))
	}
	kept = make([]eventstore.Checkpoint, len(texts))
	for i, text := range texts {
		if kept[i], err = eventstore.ParseCheckpoint(strings.TrimSpace(text)); err != nil {
			return nil, contracts.InvalidArgument(fmt.Sprintf("checkpoints[%d]", i), "is incomplete or damaged")
		}
	}
	slices.SortFunc(kept, func(a, b eventstore.Checkpoint) int {
		return cmp.Or(cmp.Compare(a.Position, b.Position), a.At.Compare(b.At))
	})
	return kept, nil
}

// compare needs every checkpoint and not only the last, since nodes go on to sign a chain that has been rehashed.
func (s Service) compare(ctx context.Context, kept []eventstore.Checkpoint, found *contracts.Verification) error {
	sound := found.Position
	for _, finding := range found.Findings {
		if finding.Kind != contracts.FindingContentMissing {
			sound = finding.From - 1
		}
	}
	kept = s.signed(kept, found)
	held, err := s.Store.Holds(ctx, kept...)
	if err != nil {
		return err
	}
	agreeing := len(kept)
	if i := slices.Index(held, false); i >= 0 {
		agreeing, sound = i, min(sound, kept[i].Position-1)
	}
	for _, c := range slices.Backward(kept[:agreeing]) {
		if c.Position <= sound {
			found.Anchor = s.checkpointView(c)
			break
		}
	}
	if agreeing == len(kept) {
		return nil
	}
	setbacks, err := s.Store.Setbacks(ctx)
	found.Findings = append(found.Findings, disagreements(kept[agreeing], kept[len(kept)-1], found, setbacks)...)
	return err
}

// signed leaves out the checkpoints that are not this installation's. That is a finding too, since it is what a
// database that was swapped for another would show.
func (s Service) signed(kept []eventstore.Checkpoint, found *contracts.Verification) []eventstore.Checkpoint {
	key, reported := s.Store.CheckpointKey(), false
	return slices.DeleteFunc(kept, func(c eventstore.Checkpoint) bool {
		if c.SignedBy(key) {
			return false
		}
		if !reported {
			reported = true
			found.Findings = append(found.Findings, contracts.Finding{
				Kind: contracts.FindingNotSigned, From: c.Position, To: c.Position, Checkpoint: c.String(),
				Detail: fmt.Sprintf("this installation (%s) did not sign the checkpoint of %s, which names %s; it was edited, or is of another log",
					s.Store.Installation(), stamp(c.At), c.Installation),
			})
		}
		return true
	})
}

// disagreements words the first checkpoint that the log does not hold, and the furthest if that is past its end.
func disagreements(first, furthest eventstore.Checkpoint, found *contracts.Verification, setbacks []eventstore.Setback) (findings []contracts.Finding) {
	add := func(kind contracts.FindingKind, from int64, c eventstore.Checkpoint, format string) {
		findings = append(findings, contracts.Finding{
			Kind: kind, From: from, To: c.Position, Checkpoint: c.String(),
			Detail: fmt.Sprintf(format, from, c.Position, stamp(c.At)) + setbackAfter(c, setbacks),
		})
	}
	if first.Position <= found.Position {
		from := int64(1)
		if found.Anchor != nil {
			from = found.Anchor.Position + 1
		}
		add(contracts.FindingRewritten, from, first, "the log was rewritten somewhere from position %d to %d, since the checkpoint of %s")
	}
	if furthest.Position > found.Position {
		add(contracts.FindingCutOff, found.Position+1, furthest, "positions %d to %d were cut off the end of the log, since the checkpoint of %s")
	}
	return findings
}

// setbackAfter excuses nothing, since whoever can cut the log can also make it record a restore.
func setbackAfter(c eventstore.Checkpoint, setbacks []eventstore.Setback) string {
	for _, setback := range setbacks {
		if setback.To < c.Position && setback.At.After(c.At) {
			return fmt.Sprintf(" (the database says that it went back to position %d at %s, as a restore or failover does)",
				setback.To, setback.At.UTC().Format(time.RFC3339Nano))
		}
	}
	return ""
}

func stamp(t time.Time) string { return t.Format(time.RFC3339) }
