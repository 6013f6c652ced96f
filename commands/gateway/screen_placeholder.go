package gateway

import (
	"bytes"
	"slices"
	"strings"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/model"
)

const aboutPlaceholders = "\nA name in square brackets, such as [phone], stands for a value that is hidden from you. " +
	"Never repeat it or give it to a tool. If it matters, say in words that you cannot see that value."

// Explained tells a model what placeholders are, once its prompt has any. It would otherwise read them out as values.
func (s Screen) Explained(messages []model.Message) []model.Message {
	if strings.HasSuffix(messages[0].Text, aboutPlaceholders) {
		return messages
	}
	for _, placeholder := range s.tenant().Privacy.Placeholders() {
		if slices.ContainsFunc(messages, func(m model.Message) bool { return strings.Contains(m.Text, placeholder) }) {
			messages = slices.Clone(messages)
			messages[0].Text += aboutPlaceholders
			break
		}
	}
	return messages
}

// Arguments refuses a call that gives a placeholder as a value. A tool would search for it and find nothing, and as
// one of a task's criteria it could end up in a write.
func (s Screen) Arguments(arguments []byte) error {
	for _, placeholder := range s.tenant().Privacy.Placeholders() {
		if bytes.Contains(arguments, []byte(`"`+placeholder+`"`)) {
			return contracts.InvalidArgument("arguments", "give "+placeholder+", which only stands for a hidden value; leave it out")
		}
	}
	return nil
}
