package knowledge

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/retrieval"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/projections"
	"github.com/countersign-engine/countersign/projections/index"
)

const (
	// A passage that scores under this share of the best has only the question's common words.
	leastShare = 0.2
	// searchAttempts bounds how often a search starts again because a document that it found has just changed.
	searchAttempts = 3
	statusOK       = 200
)

// searches leaves most of the database's connections to commands.
var searches = limit.Lane{Work: "search", Size: 3}

// Call is the binding of retrieval tools. It is reached only through a read, which authorises and records it.
func (s *Service) Call(ctx context.Context, kind toolcall.Kind, request toolcall.Request) toolcall.Report {
	call, began := request.Call(kind), time.Now()
	ctx, cancel := context.WithTimeout(ctx, call.Timeout)
	defer cancel()
	var arguments struct {
		Query string `json:"query"`
	}
	_ = json.Unmarshal(request.Arguments, &arguments) // The catalog insists that query is a string.
	passages, err := s.search(ctx, request.Tool.Tenant, arguments.Query, call.Retrieval.Passages)
	report, outcome := toolcall.Report{Delivery: toolcall.NotSent, Target: string(call.Binding)}, "found"
	switch {
	case err == nil:
		report.Delivery, report.Status, report.Body = toolcall.Answered, statusOK, projections.Wire(contracts.Retrieval{Passages: passages})
		if len(passages) == 0 {
			outcome = "none"
		}
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		report.Cause, outcome = toolcall.TimedOut, "timed_out"
	default:
		report.Cause, report.Fault, outcome = toolcall.Unreachable, err.Error(), "failed"
	}
	s.Meter.Retrieved(outcome, len(passages), time.Since(began))
	return report
}

func (s *Service) search(ctx context.Context, tenant, question string, most int) (passages []contracts.Passage, err error) {
	for range searchAttempts {
		hits, err := consult(ctx, s, tenant, func(b index.Build) ([]index.Hit, error) { return s.rank(ctx, b, question, most) })
		if err != nil {
			return nil, err
		}
		if passages, err = s.quote(ctx, hits); err != nil || len(passages) == len(hits) {
			return passages, err
		}
	}
	return passages, nil
}

func (s *Service) rank(ctx context.Context, b index.Build, question string, most int) ([]index.Hit, error) {
	leave, err := s.lanes.Wait(ctx, searches)
	if err != nil {
		return nil, err
	}
	defer leave()
	hits, err := s.Index.Rank(ctx, b, question, most)
	return slices.DeleteFunc(hits, func(hit index.Hit) bool { return hit.Score < leastShare*hits[0].Score }), err
}

// quote takes each hit's text from the log, and leaves out one whose document has changed since it was indexed.
// So whatever state the index is in, nothing that was replaced or deleted comes back.
func (s *Service) quote(ctx context.Context, hits []index.Hit) (passages []contracts.Passage, err error) {
	ids := make([]uuid.UUID, len(hits))
	for i, hit := range hits {
		ids[i] = hit.Document
	}
	revisions, err := s.latest(ctx, ids, math.MaxInt)
	if err != nil {
		return nil, err
	}
	split := map[uuid.UUID][]retrieval.Passage{}
	for i, r := range revisions {
		if split[r.ID] == nil {
			split[r.ID] = retrieval.Split(r.Text)
		}
		if place := hits[i].Passage; r.Version == hits[i].Version && place < len(split[r.ID]) {
			passages = append(passages, contracts.Passage{Document: r.Name, Heading: split[r.ID][place].Heading, Text: split[r.ID][place].Text})
		}
	}
	return passages, nil
}
