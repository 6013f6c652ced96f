package conversation_test

import (
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/conversation"
	"github.com/countersign-engine/countersign/domain/event"
)

func began(n byte) event.Event { return &conversation.TurnBegan{Turn: uuid.UUID{n}} }

func ended(n byte, said, answer string, offered int) event.Event {
	return &conversation.TurnEnded{Turn: uuid.UUID{n}, Offered: offered, Answered: answer != "", Content: conversation.Exchange{Said: said, Answer: answer}}
}

var history = []event.Event{
	&conversation.Opened{}, began(1), ended(1, "a", "AAA", 4), began(2), ended(2, "b", "", 0), began(3), ended(3, "c", "C", 5),
}

func TestAConversationCountsItsMessagesAndOrdersItsTurns(t *testing.T) {
	t.Parallel()
	for events, want := range map[int]struct {
		messages, heard, turns int
		running, previous      byte
	}{
		1: {},
		2: {messages: 1, turns: 1, running: 1},
		3: {messages: 2, heard: 4, turns: 1, previous: 1},
		5: {messages: 3, heard: 4, turns: 2, previous: 2},
		6: {messages: 4, heard: 4, turns: 3, running: 3, previous: 2},
		7: {messages: 5, heard: 5, turns: 3, previous: 3},
	} {
		c := conversation.New(event.Origin{}).Evolve(history[:events]...)
		if c.Messages != want.messages || c.Heard != want.heard || c.Running[0] != want.running || c.Previous().Turn[0] != want.previous {
			t.Errorf("after %d events: got %+v, want %+v", events, c, want)
		}
		for before := 1; before <= 5; before++ {
			ids, newest := c.TurnsBefore(before, 2)
			if newest != min(want.turns, before-1) || len(ids) != min(newest, 2) {
				t.Errorf("after %d events: got %d turns before %d, from number %d", events, len(ids), before, newest)
			}
			for i, id := range ids {
				if int(id[0]) != newest-i {
					t.Errorf("after %d events: got turn %d as number %d", events, id[0], newest-i)
				}
			}
		}
	}
}

func TestRecentKeepsTheLatestExchangesThatFit(t *testing.T) {
	t.Parallel()
	c := conversation.New(event.Origin{}).Evolve(history...)
	for _, bound := range []struct {
		exchanges, bytes int
		want             []string
	}{
		{9, 7, []string{"a", "b", "c"}}, {9, 6, []string{"b", "c"}}, {1, 99, []string{"c"}}, {9, 1, nil}, {0, 99, nil},
	} {
		var got []string
		for _, exchange := range c.Recent(bound.exchanges, bound.bytes) {
			got = append(got, exchange.Said)
		}
		if !slices.Equal(got, bound.want) {
			t.Errorf("got %v for %+v", got, bound)
		}
	}
}
