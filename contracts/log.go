package contracts

import "time"

// MaxCheckpoints bounds the checkpoints in one request.
const MaxCheckpoints = 3000

// Checkpoint is a signed statement of where the log's chain ended at some time.
type Checkpoint struct {
	Text         string    `json:"checkpoint" doc:"All of it, with its signature. Keep this outside the database."`
	Installation string    `json:"installation"`
	Position     int64     `json:"position"`
	Hash         string    `json:"hash"`
	At           time.Time `json:"at"`
	PublicKey    string    `json:"publicKey" doc:"The Ed25519 key that checks the signature, in hex."`
}

// VerificationRequest gives the checkpoints that were kept outside the database.
type VerificationRequest struct {
	Checkpoints []string `json:"checkpoints,omitempty" maxItems:"3000"`
	SkipChain   bool     `json:"skipChain,omitempty" doc:"Only compare the checkpoints with the stored hashes. It is for all but the last request of a long list, and proves nothing alone."`
}

// Verification is what a check of the log found.
type Verification struct {
	Position int64       `json:"position" doc:"The end of the log."`
	Hash     string      `json:"hash"`
	Anchor   *Checkpoint `json:"anchor,omitempty" doc:"The furthest of the checkpoints that the log agrees with, short of any finding. No checkpoint covers the events after it."`
	Findings []Finding   `json:"findings,omitempty"`
}

// FindingKind says what is wrong with the log.
type FindingKind string

// The kinds of finding.
const (
	FindingAltered        FindingKind = "ALTERED"
	FindingRemoved        FindingKind = "REMOVED"
	FindingRewritten      FindingKind = "REWRITTEN"
	FindingCutOff         FindingKind = "CUT_OFF"
	FindingNotSigned      FindingKind = "NOT_SIGNED"
	FindingContentMissing FindingKind = "CONTENT_MISSING"
)

// Finding is the first fault of its kind.
type Finding struct {
	Kind       FindingKind `json:"kind" enum:"ALTERED,REMOVED,REWRITTEN,CUT_OFF,NOT_SIGNED,CONTENT_MISSING"`
	From       int64       `json:"from" doc:"The first position that it can be at."`
	To         int64       `json:"to" doc:"The last."`
	Detail     string      `json:"detail"`
	Checkpoint string      `json:"checkpoint,omitempty" doc:"The checkpoint that shows it."`
}

// RebuildState is where a rebuild of the projections stands.
type RebuildState string

// The states of a rebuild, in order.
const (
	RebuildNone      RebuildState = "NONE"
	RebuildReplaying RebuildState = "REPLAYING"
	RebuildRepairing RebuildState = "REPAIRING"
	RebuildCleaning  RebuildState = "CLEANING"
	RebuildDone      RebuildState = "DONE"
	RebuildFailed    RebuildState = "FAILED"
)

// Running reports whether there is more to come.
func (s RebuildState) Running() bool {
	return s == RebuildReplaying || s == RebuildRepairing || s == RebuildCleaning
}

// Rebuild is the progress of the latest rebuild of the projections.
type Rebuild struct {
	State     RebuildState `json:"state" enum:"NONE,REPLAYING,REPAIRING,CLEANING,DONE,FAILED"`
	StartedAt time.Time    `json:"startedAt,omitzero"`
	Position  int64        `json:"position" doc:"How far the log has been replayed."`
	Head      int64        `json:"head" doc:"The end of the log."`
	Compared  int64        `json:"compared" doc:"How many rows have been compared."`
	Missing   int64        `json:"missing" doc:"How many rows have been added."`
	Extra     int64        `json:"extra" doc:"How many rows have been removed."`
	Wrong     int64        `json:"wrong" doc:"How many rows have been put right."`
}
