package event

import (
	"encoding/hex"

	"github.com/google/uuid"
)

// TraceText writes a trace id as 32 hex digits.
func TraceText(trace uuid.UUID) string { return hex.EncodeToString(trace[:]) }

// ParseTrace reverses TraceText. It returns uuid.Nil, which is no trace's id, for any other text.
func ParseTrace(text string) uuid.UUID {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != len(uuid.Nil) {
		return uuid.Nil
	}
	return uuid.UUID(raw)
}
