package event_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/event"
)

type note struct {
	Text string `json:"text,omitzero"`
}

type noted struct {
	event.Header
	Type    string `json:"-"`
	Content note   `json:"-"`
}

func (e *noted) Name() event.Name { return event.Name{Type: e.Type, Schema: 1} }
func (e *noted) Sealed() any      { return &e.Content }

var (
	blank = noted{Type: "noted"}
	codec = event.NewCodec(&noted{Type: "noted"})
	open  = event.Header{State: "OPEN"}
)

func TestEncodeKeepsContentApart(t *testing.T) {
	for text, want := range map[string]string{"a\x00b": `{"text":"a\u0000b"}`, "": ""} {
		meta, content, err := event.Encode(&noted{open, "noted", note{text}})
		if err != nil || string(meta) != `{"state":"OPEN"}` || string(content) != want {
			t.Errorf("Encode(%q) = %s, %s, %v", text, meta, content, err)
		}
	}
}

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		name, meta string
		content    []byte
		want       noted
	}{
		{"whole", `{"state":"OPEN"}`, []byte(`{"text":"a"}`), noted{open, "noted", note{"a"}}},
		{"erased", `{"state":"OPEN"}`, nil, noted{Header: open, Type: "noted"}},
		{"blanked", `{}`, []byte{}, blank},
		{"with fields of a later release", `{"new":1}`, []byte(`{"new":1}`), blank},
	} {
		got, err := codec.Decode(blank.Name(), []byte(c.meta), c.content)
		if err != nil || *got.(*noted) != c.want {
			t.Errorf("%s: got %+v, %v; want %+v", c.name, got, err, c.want)
		}
	}
}

func TestDecodeRefusesWithoutQuoting(t *testing.T) {
	for _, c := range []struct {
		name                event.Name
		meta, content, want string
	}{
		{event.Name{Type: "noted", Schema: 2}, `{}`, `{}`, "unknown to this release"},
		{event.Name{Type: "other", Schema: 1}, `{}`, `{}`, "unknown to this release"},
		{blank.Name(), `{"dueAt":"PRIVATE"}`, `{}`, "does not match"},
		{blank.Name(), `{}`, `{"PRIVATE":1,"PRIVATE":2}`, "does not match"},
	} {
		_, err := codec.Decode(c.name, []byte(c.meta), []byte(c.content))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "PRIVATE") {
			t.Errorf("%+v: error = %v", c, err)
		}
	}
}
