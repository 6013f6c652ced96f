package e2e

import (
	"net/http"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const twinTasks = `
  - name: twins
    tenant: mercy
    provider: main
    model: small
    tools: [find, render]
    tasks:
      - name: first
        search: find
        candidates: {items: result.slots, id: item.slotId, label: item.label}
        hold: {tool: hold, arguments: '{"slotId": item.slotId}'}
        prepare: {tool: book, arguments: '{"slotId": item.slotId}'}
      - name: second
        search: render
        candidates: {items: result.slots, id: item.slotId, label: item.label}
        hold: {tool: hold, arguments: '{"slotId": item.slotId}'}
        prepare: {tool: book, arguments: '{"slotId": item.slotId}'}
`

// Both tasks wait for a release, so one commit orders both of their holds.
func TestTwoTasksThatOrderTheSameWriteInOneCommitSendItOnce(t *testing.T) {
	t.Parallel()
	s := ssePlan(t, sseOrigin)
	const holdCall = `call: {http: {url: "${DOWNSTREAM}/hold"}}`
	s.config.Catalog = edited(t, s.config.Catalog+twinTasks, "book, render]", "book, render, release]", holdCall, holdCall+`
    undo: {tool: release, arguments: args}
  - {name: release, tenant: mercy, risk: L1, input: {type: object, additionalProperties: true}, call: {http: {url: "${DOWNSTREAM}/release"}}}`)
	s.Node = s.config.Start(t)
	user := s.patient("ann")
	conversation := sseConverse(t, user, "twins")
	search := func(tool string) *contracts.SemanticResult {
		input := s.script(func(_ *providertest.Request, w *providertest.Writer) { w.Call(tool, `{}`) })
		return sseTalk(t, user, conversation, contracts.TurnRequest{Text: input}).SemanticResult
	}
	choose := func(list *contracts.SemanticResult, index int, options ...contracts.Option) {
		tap := contracts.Interaction{ResultRef: list.ResultRef, ResultVersion: list.ResultVersion, CandidateID: list.Candidates[index].CandidateID}
		harness.Must(user.Choose(t.Context(), conversation, tap, options...))(t)
	}
	releasing, finishRelease := harness.Held(harness.Answer(http.StatusOK, `{}`))
	s.downstream.On("/release", releasing)

	list := search("find")
	choose(list, 0)
	choose(list, 1, contracts.WaitFor(0))
	choose(search("render"), 1, contracts.WaitFor(0))
	finishRelease()

	var tasks []contracts.Task
	harness.Eventually(t, "neither task waits for a hold", func() bool {
		tasks = harness.Must(user.Conversation(t.Context(), conversation))(t).Tasks
		return tasks[0].State != contracts.TaskHolding && tasks[1].State != contracts.TaskHolding
	})
	s.expectWrites(t, "/hold", 2)
	if active, paused := tasks[0], tasks[1]; active.State != contracts.TaskChoosing || paused.State != contracts.TaskConfirming {
		t.Errorf("the tasks are %s", asText(t, tasks))
	}
}
