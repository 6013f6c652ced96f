package contracts

import (
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func FuzzReadFrames(f *testing.F) {
	const whole = `{"id":1,"kind":"` + string(FrameMessageDelta) + `","text":"明"}` + "\n\n" + `{"id":2,"kind":"` + string(FrameTurnCompleted) + `"}` + "\n"
	for i, seed := range []string{"", whole, whole + whole, "null\n[]", `{"id":"1"}`, "data: {}\n\n"} {
		f.Add(seed, uint16(i*30))
	}
	f.Fuzz(func(t *testing.T, body string, cut uint16) {
		read := func(from io.Reader) (frames []Frame) {
			err := readFrames(from, func(frame Frame, _ error) bool {
				frames = append(frames, frame)
				return true
			})
			end := slices.IndexFunc(frames, func(frame Frame) bool { return frame.Kind.Ends() })
			if end >= 0 && (err != nil || end != len(frames)-1) || end < 0 && !errors.Is(err, ErrDropped) {
				t.Errorf("got %v, %v", frames, err)
			}
			return frames
		}
		all := read(strings.NewReader(body))
		for i, frame := range read(iotest.OneByteReader(strings.NewReader(body[:min(int(cut), len(body))]))) {
			if frame.Kind != "" && (i >= len(all) || !reflect.DeepEqual(frame, all[i])) {
				t.Errorf("a stream that was cut gave %v, and the whole %v", frame, all)
			}
		}
	})
}
