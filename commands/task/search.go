package task

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/projections"
)

var errNoCandidates = contracts.NewProblem(contracts.CodeToolFailed, "the tool's result does not fit the task's candidates in the catalog")

// Call runs an L0 tool. If the request names a conversation, and the tool is the search of one of its agent's
// tasks, the arguments become that task's criteria and the result its snapshot.
func (s *Service) Call(ctx context.Context, caller access.Caller, tool string, in contracts.CallRequest) (contracts.CallResult, error) {
	id, named := conversation.Named(in.ConversationID)
	if !named {
		return s.Reads.Call(ctx, caller, tool, in)
	}
	scene, err := s.Look(ctx, caller, id)
	if err != nil {
		return contracts.CallResult{}, err
	}
	return s.call(ctx, scene, tool, in.Arguments)
}

// CallAsAgent is Call on a model's behalf, which reaches only the agent's own tools.
func (s *Service) CallAsAgent(ctx context.Context, scene Scene, tool string, arguments []byte) (contracts.CallResult, error) {
	if scene.Agent.Tool(tool) == nil {
		attempt := access.Attempt{Caller: scene.Caller, Operation: "call as model", Need: conversation.ToTalk, Tool: tool}
		return contracts.CallResult{}, s.Gate.Allow(ctx, attempt, identity.ErrNotYours)
	}
	return s.call(ctx, scene, tool, arguments)
}

func (s *Service) call(ctx context.Context, scene Scene, tool string, arguments []byte) (contracts.CallResult, error) {
	rules := scene.Agent.TaskSearchedBy(tool)
	if rules == nil {
		return s.read(ctx, scene, tool, arguments)
	}
	answer, taken, err := s.search(ctx, scene, rules, arguments)
	if err == nil {
		answer.Snapshot, err = s.take(ctx, scene, rules, taken)
	}
	return answer, err
}

func (s *Service) read(ctx context.Context, scene Scene, tool string, arguments []byte) (contracts.CallResult, error) {
	return s.Reads.Call(ctx, scene.Caller, tool, contracts.CallRequest{Arguments: arguments, ConversationID: scene.Conversation.Stream.String()})
}

// search loosens the criteria in one way after another, until something is found.
func (s *Service) search(ctx context.Context, scene Scene, rules *catalog.Task, arguments []byte) (answer contracts.CallResult, taken snapshot.Taken, err error) {
	taken = snapshot.Taken{Conversation: scene.Conversation.Stream, Task: rules.Name, By: scene.Caller.Actor}
	criteria, _ := problem.Canonical(arguments) // The first read refuses any that are at fault.
	settles := func(arguments []byte, relaxed []string) bool {
		if answer, err = s.read(ctx, scene, rules.Search.Name, arguments); err == nil {
			taken.Content, err = list(scene, rules, criteria, answer)
		}
		found := len(taken.Content.Candidates) > 0
		if found {
			taken.Relaxed = relaxed
		}
		return found || err != nil
	}
	if settles(arguments, nil) {
		return answer, taken, err
	}
	for _, step := range rules.Loosen {
		loosened, relaxed := snapshot.Loosen(step, criteria)
		if len(relaxed) > 0 && rules.Search.Input.Validate(loosened) == nil && settles(loosened, relaxed) {
			break
		}
	}
	return answer, taken, err
}

func list(scene Scene, rules *catalog.Task, criteria jsontext.Value, answer contracts.CallResult) (snapshot.Listing, error) {
	listing, err := snapshot.List(rules.Candidates, criteria, jsontext.Value(answer.Result), scene.Voice().Language)
	if err != nil {
		return listing, errNoCandidates
	}
	return listing, nil
}

func (s *Service) take(ctx context.Context, scene Scene, rules *catalog.Task, taken snapshot.Taken) (*contracts.Snapshot, error) {
	after, err := s.act(ctx, scene.Caller, "search", scene.Conversation.Stream, func(u *journal.Unit, _ *access.Attempt, scene Scene) error {
		origin := scene.Caller.Origin()
		origin.ID = uuid.New()
		e, err := s.snapshots.Begin(ctx, u, origin)
		if err != nil {
			return err
		}
		taken.Version, taken.ExpiresAt = scene.Board.Searches+1, u.Now.Add(rules.Candidates.ExpiresIn)
		s.snapshots.Append(u, e, origin, new(taken))
		return s.record(ctx, s.desk(u, scene), origin, scene.Board.Search(rules.Name, taken.Content.Criteria, origin.ID)...)
	})
	if err != nil {
		return nil, err
	}
	return projections.SnapshotView(after.Snapshot), nil
}

// SearchAgain repeats the active task's search, and returns the scene after it.
func (s *Service) SearchAgain(ctx context.Context, scene Scene) (Scene, error) {
	active := scene.Board.Active()
	rules := scene.Agent.Task(active.Name)
	if rules == nil {
		return scene, errNoCandidates
	}
	if _, err := s.call(ctx, scene, rules.Search.Name, active.Criteria); err != nil {
		return scene, err
	}
	return s.Look(ctx, scene.Caller, scene.Conversation.Stream)
}
