package contracts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strconv"
	"strings"
)

// ErrDropped ends a stream that was cut before its turn's last frame. The turn runs on; resume it.
var ErrDropped = errors.New("the stream was cut before the turn ended")

// After resumes a stream after the frame with this id.
func After(id int) Option {
	return func(h http.Header) { h.Set("Last-Event-ID", strconv.Itoa(id)) }
}

// StartTurn sends an input, and yields the frames that answer it. An error ends the sequence. After any, it is
// safe to call again with the same key, and After the last frame received.
func (c Client) StartTurn(ctx context.Context, conversationID, key string, request TurnRequest, options ...Option) iter.Seq2[Frame, error] {
	return stream(ctx, c, http.MethodPost, conversationPath(conversationID)+"/turns", request, withKey(key, options))
}

// Events yields a turn's frames, from the first or from After one.
func (c Client) Events(ctx context.Context, turnID string, options ...Option) iter.Seq2[Frame, error] {
	return stream(ctx, c, http.MethodGet, turnPath(turnID)+"/events", noBody{}, options)
}

// Decode returns a frame's data as the type that goes with its kind.
func Decode[T any](f Frame) (data T, err error) {
	err = json.Unmarshal(f.Data, &data)
	return data, err
}

// stream asks for NDJSON, which the standard library can read. A frame's data then also has its kind and id.
func stream[In any](ctx context.Context, c Client, method, path string, in In, options []Option) iter.Seq2[Frame, error] {
	const ndjson = "application/x-ndjson"
	options = append([]Option{func(h http.Header) { h.Set("Accept", ndjson) }}, options...)
	return func(yield func(Frame, error) bool) {
		response, err := request(ctx, c, method, path, in, options)
		if err == nil {
			defer response.Body.Close()
			if strings.HasPrefix(response.Header.Get("Content-Type"), ndjson) {
				err = readFrames(response.Body, yield)
			} else {
				_, err = receive[noBody](response)
			}
		}
		if err != nil {
			yield(Frame{}, err)
		}
	}
}

func readFrames(body io.Reader, yield func(Frame, error) bool) error {
	for lines := json.NewDecoder(body); ; {
		var frame Frame
		err := lines.Decode(&frame.Data)
		if err == nil {
			err = json.Unmarshal(frame.Data, &frame)
		}
		if err != nil {
			return fmt.Errorf("%w: %w", ErrDropped, err)
		}
		if !yield(frame, nil) || frame.Kind.Ends() {
			return nil
		}
	}
}
