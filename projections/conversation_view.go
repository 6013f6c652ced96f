package projections

import (
	"encoding/json"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/conversation"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/domain/task"
)

// ConversationView is a conversation as a list shows it.
func ConversationView(c conversation.Conversation) contracts.Conversation {
	return contracts.Conversation{ConversationID: c.ID.String(), Agent: c.Opening.Agent, CreatedAt: c.At, MessageCount: c.Messages}
}

// TaskView is a task as its owner sees it, or nil if it has had no search.
func TaskView(b task.Board, t task.Task) *contracts.Task {
	if t.State == task.None {
		return nil
	}
	view := &contracts.Task{
		Name: t.Name, State: contracts.TaskState(t.State), Paused: b.IsPaused(t), Criteria: json.RawMessage(t.Criteria),
		ResultRef: t.Result.String(), ResultVersion: t.ResultVersion,
	}
	if t.State != task.Choosing {
		view.Choice, view.HoldCommandID, view.CommandID = new(candidateView(t.Choice.Content.Candidate)), idText(t.Hold), idText(t.Command)
	}
	return view
}

// SnapshotView is a snapshot as its owner sees it.
func SnapshotView(s snapshot.Snapshot) *contracts.Snapshot {
	view := &contracts.Snapshot{
		ResultRef: s.ID.String(), ResultVersion: s.Version, ConversationID: s.Conversation.String(), Task: s.Task,
		Criteria: json.RawMessage(s.Content.Criteria), Relaxed: s.Relaxed, More: s.Content.More, ExpiresAt: s.ExpiresAt,
	}
	for _, c := range s.Content.Candidates {
		view.Candidates = append(view.Candidates, candidateView(c))
	}
	return view
}

func candidateView(c snapshot.Candidate) contracts.Candidate {
	return contracts.Candidate{CandidateID: c.ID, Label: c.Label, Data: json.RawMessage(c.Data)}
}
