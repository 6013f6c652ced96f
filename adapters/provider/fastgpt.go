package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/domain/model"
)

// stopWithin is less than FastGPT may take to answer a stop, since it marks the run first and then waits for it.
const stopWithin = 2 * time.Second

// fastGPTChat names a run.
type fastGPTChat struct {
	AppID  string `json:"appId,omitzero"`
	ChatID string `json:"chatId"`
}

type fastGPTRequest struct {
	fastGPTChat `json:",inline"`
	Messages    []chatMessage    `json:"messages"`
	Stream      bool             `json:"stream"`
	Detail      bool             `json:"detail"`
	Variables   fastGPTVariables `json:"variables"`
}

type fastGPTVariables struct {
	Token     string `json:"countersignToken"`
	TaskState string `json:"taskState"`
}

func (c *Client) completeFastGPT(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error) {
	// FastGPT puts the messages after those that it has stored under the id. An id that is new even to a second
	// attempt at the turn leaves the model exactly our history.
	chat := fastGPTChat{AppID: c.provider.AppID, ChatID: request.Turn.String() + "-" + rand.Text()[:8]}
	body, err := json.Marshal(newFastGPTRequest(request, chat), lenient)
	if err != nil {
		return model.Reply{}, &model.Error{Code: model.Failed}
	}
	said := &transcript{onText: onText}
	answer := &fastGPTAnswer{words: words{said: said}}
	err = c.exchange(ctx, request, body, answer, said)
	if strings.HasSuffix(c.provider.URL, "/v2") && !answer.ended && mayStillRun(ctx, err) {
		c.stop(ctx, request, chat)
	}
	return said.reply(answer.usage), err
}

// newFastGPTRequest leaves out tools and their results, since the app has its own.
func newFastGPTRequest(request model.Request, chat fastGPTChat) fastGPTRequest {
	r := fastGPTRequest{
		fastGPTChat: chat, Stream: true, Detail: true,
		Variables: fastGPTVariables{Token: request.CallbackToken, TaskState: cmp.Or(string(request.TaskState), "{}")},
	}
	for _, message := range request.Messages {
		if message.Role != model.ToolResult && message.Text != "" {
			r.Messages = append(r.Messages, chatMessage{Role: message.Role, Content: message.Text})
		}
	}
	return r
}

// mayStillRun is false only if FastGPT refused the run or could not be reached. A gateway's 5xx says neither.
func mayStillRun(ctx context.Context, err error) bool {
	failure, failed := errors.AsType[*model.Error](err)
	if !failed {
		return false
	}
	if failure.Status == 0 {
		return ctx.Err() != nil || failure.Code == model.TimedOut
	}
	return failure.Status == http.StatusOK || failure.Status > http.StatusInternalServerError
}

// stop ends a run of v2, which takes no notice of a closed connection. Nothing more can be done if it fails.
func (c *Client) stop(ctx context.Context, request model.Request, chat fastGPTChat) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWithin)
	defer cancel()
	body, err := json.Marshal(chat, lenient)
	if err != nil {
		return
	}
	if response, err := c.post(ctx, request, "/chat/stop", body); err == nil {
		_, _ = io.CopyN(io.Discard, response.Body, maxTrailing)
		_ = response.Body.Close()
	}
}
