package privacy

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxEmbedding bounds how often JSON inside a JSON string is opened. Deeper, it is read as text.
const maxEmbedding = 3

// document masks JSON value by value, and anything else as text.
func (m *masker) document(text, key string, embedding int) string {
	if first := at(text, skip(text, 0, among(" \t\r\n"))); embedding > maxEmbedding || first != '{' && first != '[' && first != '"' {
		return m.text(text, key)
	}
	return m.json(text, key, embedding)
}

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func (m *masker) json(text, key string, embedding int) string {
	if !jsontext.Value(text).IsValid(lenient...) {
		return m.text(text, key)
	}
	w := walk{masker: m, text: text, embedding: embedding, keys: []string{key}}
	return w.all(jsontext.NewDecoder(strings.NewReader(text), lenient...))
}

// walk copies valid JSON byte for byte, but for the names and values that it masks.
type walk struct {
	*masker
	text      string
	embedding int
	// keys has the name in force at each depth. An array's items take the array's.
	keys []string

	out             []byte
	copied, renamed int
}

func (w *walk) all(decoder *jsontext.Decoder) string {
	for {
		from := skip(w.text, int(decoder.InputOffset()), among(" \t\r\n,:"))
		token, err := decoder.ReadToken()
		if err != nil { // The text is valid, so this is its end.
			break
		}
		depth := decoder.StackDepth()
		switch token.Kind() {
		case '{', '[':
			w.keys = append(w.keys[:depth], w.keys[depth-1])
		case '"', '0':
			was, mask := token.String(), w.value
			if within, count := decoder.StackIndex(depth); within == '{' && count%2 == 1 {
				mask = w.name
			}
			if now := mask(was, depth); now != was {
				w.out, _ = jsontext.AppendQuote(append(w.out, w.text[w.copied:from]...), now) // Bytes that are not UTF-8 are replaced.
				w.copied = int(decoder.InputOffset())
			}
		}
	}
	if w.copied == 0 {
		return w.text
	}
	return string(w.out) + w.text[w.copied:]
}

// name numbers the masked names after the first, so that two phone numbers do not become one name.
func (w *walk) name(name string, depth int) string {
	w.keys[depth] = name
	hidden := w.masker.text(name, "")
	if hidden != name {
		if w.renamed++; w.renamed > 1 {
			hidden += "#" + strconv.Itoa(w.renamed)
		}
	}
	return hidden
}

func (w *walk) value(value string, depth int) string {
	key := w.keys[depth]
	if cue := secretCues.ending(key).cue; cue != schemeCue && cue.fits(value) && value != Credential.mask() && w.Actions[Credential] != Allow {
		return w.count(Credential)
	}
	return w.document(value, key, w.embedding+1)
}
