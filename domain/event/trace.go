package event

import (
	"crypto/sha256"
	"encoding/binary"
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

// SpanID names a span after its stream, so that the id is known before a call and again from the call's record.
// The version is 0 for a stream's main span.
func SpanID(stream uuid.UUID, version int) []byte {
	sum := sha256.Sum256(binary.AppendVarint(stream[:], int64(version)))
	return sum[:8]
}

// Traceparent is the W3C header for a call that the stream records.
func Traceparent(trace, stream uuid.UUID) string {
	return "00-" + TraceText(trace) + "-" + hex.EncodeToString(SpanID(stream, 0)) + "-01"
}
