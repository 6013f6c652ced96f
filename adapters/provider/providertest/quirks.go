package providertest

// Quirk is a way in which a server departs from OpenAI. Quirks combine with |.
type Quirk uint

// The quirks.
const (
	// KeepAlive puts a comment before every frame.
	KeepAlive Quirk = 1 << iota
	// NeedsThinkingBack refuses earlier calls that come without their reasoning_content.
	NeedsThinkingBack
	// ReasoningField puts thinking in reasoning, and not in reasoning_content.
	ReasoningField
	// ThinkTags puts thinking in the text, between tags that are cut across frames.
	ThinkTags
	// EmptyCallFields gives a call's later fragments an empty id and a null name.
	EmptyCallFields
	// WholeCalls writes each call in one frame.
	WholeCalls
	NoCallIndex
	ZeroCallIndex
	NoCallID
	// StopAfterCalls finishes with stop, and not with tool_calls.
	StopAfterCalls
	// RunningUsage puts the usage so far on every frame.
	RunningUsage
	// DoneAfterError follows an error frame with [DONE].
	DoneAfterError
	// SilentFailure fails by just ending the stream.
	SilentFailure
	// ErrorLine reports a failure on an "error:" line.
	ErrorLine
	// NullContent begins with a frame whose content is null.
	NullContent
	// BareDone leaves out the blank line after [DONE].
	BareDone
	// PlainJSON answers with one JSON body, though a stream was asked for.
	PlainJSON
)

// The quirks of known servers.
const (
	DeepSeek = KeepAlive | NeedsThinkingBack
	Qwen     = EmptyCallFields
	VLLM     = ReasoningField | StopAfterCalls | RunningUsage | DoneAfterError
	Ollama   = ThinkTags | WholeCalls | ZeroCallIndex | SilentFailure
	LlamaCpp = NullContent | ErrorLine | BareDone
)

func (q Quirk) has(quirk Quirk) bool { return q&quirk != 0 }

// pick chooses between what the quirk writes and what is usual.
func (q Quirk) pick(quirk Quirk, odd, usual string) string {
	if q.has(quirk) {
		return odd
	}
	return usual
}
