package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// sseFormat is a stream's media type.
type sseFormat string

const (
	sseEvents sseFormat = "text/event-stream"
	sseLines  sseFormat = "application/x-ndjson"
)

var (
	sseFormats = []sseFormat{sseEvents, sseLines}
	// sseClient asks for gzip, as a browser does. Its timeout covers the body, and so bounds every read.
	sseClient = &http.Client{Timeout: harness.Patience, Transport: &http.Transport{DisableKeepAlives: true}}
)

// sseStream reads a turn's frames as strictly as the standard allows.
type sseStream struct {
	t      *testing.T
	format sseFormat
	status int
	header http.Header
	body   io.Closer
	lines  *bufio.Reader
	// frames have the same data in either format.
	frames []contracts.Frame
	// cursor is what the reader would resume from.
	cursor string
	// block is the event being read. Its id lasts until another is given, but starts empty on each connection.
	block struct{ id, event, data string }
}

func sseHeader(name, value string) contracts.Option {
	return func(h http.Header) { h.Set(name, value) }
}

func sseOpen(t *testing.T, user contracts.Client, format sseFormat, method, route, body string, options ...contracts.Option) *sseStream {
	t.Helper()
	r := harness.Must(http.NewRequestWithContext(t.Context(), method, user.URL+route, strings.NewReader(body)))(t)
	if user.Credential != "" {
		r.Header.Set("Authorization", "Bearer "+user.Credential)
	}
	r.Header.Set("Accept", string(format))
	for _, option := range options {
		option(r.Header)
	}
	response, err := sseClient.Do(r)
	harness.Check(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return &sseStream{
		t: t, format: format, status: response.StatusCode, header: response.Header,
		body: response.Body, lines: bufio.NewReader(response.Body), cursor: r.Header.Get("Last-Event-ID"),
	}
}

func ssePost(t *testing.T, user contracts.Client, format sseFormat, conversation, key string, input contracts.TurnRequest, options ...contracts.Option) *sseStream {
	t.Helper()
	options = append(options, sseHeader("Idempotency-Key", key))
	return sseOpen(t, user, format, http.MethodPost, "/v2/conversations/"+conversation+"/turns", asText(t, input), options...)
}

func sseFollow(t *testing.T, user contracts.Client, format sseFormat, turn string, options ...contracts.Option) *sseStream {
	t.Helper()
	return sseOpen(t, user, format, http.MethodGet, "/v2/turns/"+turn+"/events", "", options...)
}

// resumed drops the connection, and opens another from the cursor. It keeps the frames so far.
func (s *sseStream) resumed(user contracts.Client, turn string) *sseStream {
	s.t.Helper()
	s.drop()
	next := sseFollow(s.t, user, s.format, turn, sseHeader("Last-Event-ID", s.cursor))
	next.frames = s.frames
	return next
}

func (s *sseStream) drop() { _ = s.body.Close() }

// answer reads a response that is no stream.
func (s *sseStream) answer() wireAnswer {
	return wireAnswer{s.status, s.header, string(harness.Must(io.ReadAll(s.lines))(s.t))}
}

// read returns the next frame, or a zero one for a heartbeat.
func (s *sseStream) read() (frame contracts.Frame, err error) {
	s.t.Helper()
	if s.status != http.StatusOK || s.header.Get("Content-Type") != string(s.format) {
		s.t.Fatalf("got %+v, want a stream of %s", s.answer(), s.format)
	}
	for whole := false; !whole; {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			return frame, err
		}
		if line = strings.TrimSuffix(line, "\n"); s.format == sseLines {
			frame, whole = s.takeLine(line), true
		} else {
			frame, whole = s.takeField(line)
		}
	}
	if frame.ID > 0 {
		s.frames = append(s.frames, frame)
	}
	return frame, nil
}

func (s *sseStream) takeLine(line string) (frame contracts.Frame) {
	if line != "" {
		harness.Check(s.t, json.Unmarshal([]byte(line), &frame))
		frame.Data = []byte("{" + strings.TrimPrefix(line, fmt.Sprintf(`{"kind":%q,"id":%d,`, frame.Kind, frame.ID)))
		s.cursor = strconv.Itoa(frame.ID)
	}
	return frame
}

func (s *sseStream) takeField(line string) (frame contracts.Frame, whole bool) {
	switch name, value, _ := strings.Cut(line, ": "); {
	case line == "":
		if s.cursor, whole = s.block.id, s.block.data != ""; whole {
			frame = contracts.Frame{ID: harness.Must(strconv.Atoi(s.cursor))(s.t), Kind: contracts.FrameKind(s.block.event), Data: []byte(s.block.data)}
		}
		s.block.event, s.block.data = "", ""
	case name == "":
		whole = true
	case name == "id":
		s.block.id = value
	case name == "event":
		s.block.event = value
	case name == "data":
		s.block.data += value
	case name != "retry":
		s.t.Fatalf("the stream has the line %q", line)
	}
	return frame, whole
}

// expect passes over heartbeats.
func (s *sseStream) expect(kind contracts.FrameKind) (frame contracts.Frame) {
	s.t.Helper()
	for frame.ID == 0 {
		frame = harness.Must(s.read())(s.t)
	}
	if frame.Kind != kind {
		s.t.Fatalf("got %s %.300s, want %s", frame.Kind, frame.Data, kind)
	}
	return frame
}

func (s *sseStream) started() contracts.TurnStarted {
	s.t.Helper()
	return harness.Must(contracts.Decode[contracts.TurnStarted](s.expect(contracts.FrameTurnStarted)))(s.t)
}

func (s *sseStream) expectDelta(text string) {
	s.t.Helper()
	if got := harness.Must(contracts.Decode[contracts.MessageDelta](s.expect(contracts.FrameMessageDelta)))(s.t).Text; got != text {
		s.t.Fatalf("got the delta %.100q, want %.100q", got, text)
	}
}

func (s *sseStream) expectHeartbeats(count int) {
	s.t.Helper()
	for range count {
		if frame := harness.Must(s.read())(s.t); frame.ID != 0 {
			s.t.Fatalf("got %s %s, want a heartbeat", frame.Kind, frame.Data)
		}
	}
}

// all reads until the server closes the stream, and returns every frame.
func (s *sseStream) all() []contracts.Frame {
	s.t.Helper()
	var err error
	for err == nil {
		_, err = s.read()
	}
	if !errors.Is(err, io.EOF) {
		s.t.Fatalf("the stream broke: %v", err)
	}
	return s.frames
}

// expectRest requires frames of just these kinds, and then the stream's end.
func (s *sseStream) expectRest(kinds ...contracts.FrameKind) {
	s.t.Helper()
	for _, kind := range kinds {
		s.expect(kind)
	}
	if had := len(s.frames); len(s.all()) > had {
		s.t.Fatalf("the stream went on with\n%s", sseTranscript(s.frames[had:]))
	}
}

func (s *sseStream) expectEnd(kind contracts.FrameKind, code string) {
	s.t.Helper()
	s.expectRest(kind)
	ended := harness.Must(contracts.Decode[contracts.TurnEnded](s.frames[len(s.frames)-1]))(s.t)
	if ended.Code != code || (ended.Message != "") != (kind == contracts.FrameTurnFailed) {
		s.t.Fatalf("the turn ended with %+v, want the code %s", ended, code)
	}
}

func sseTranscript(frames []contracts.Frame) (text string) {
	for _, f := range frames {
		text += fmt.Sprintf("%d %s %.500s\n", f.ID, f.Kind, f.Data)
	}
	return text
}

// sseExpectSame compares byte for byte, and requires ids that count from 1.
func sseExpectSame(t *testing.T, got, want []contracts.Frame) {
	t.Helper()
	id := 0
	same := func(a, b contracts.Frame) bool {
		id++
		return a.ID == id && b.ID == id && a.Kind == b.Kind && bytes.Equal(a.Data, b.Data)
	}
	if !slices.EqualFunc(got, want, same) {
		t.Fatalf("got the frames\n%swant\n%s", sseTranscript(got), sseTranscript(want))
	}
}
