package mcpserver

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

const (
	methodInitialize = "initialize"
	methodCall       = "tools/call"
	// envelopeDepth is how much deeper a tool's arguments lie here than in a request under /v2.
	envelopeDepth = 2
	// maxExactID is the largest id that the SDK, which reads it as a float, gives back unchanged.
	maxExactID = 1 << 53
)

// isRequest holds the methods that the server offers, and is false for a notification.
var isRequest = map[string]bool{
	methodInitialize: true, "ping": true, "tools/list": true, methodCall: true,
	"notifications/initialized": false, "notifications/cancelled": false,
}

// message is a JSON-RPC request, notification or response. The SDK would take the last of two equal keys,
// so each is checked here first.
type message toolcall.RPC

func fault(code int, text string) *toolcall.RPCError {
	return &toolcall.RPCError{Code: code, Message: text}
}

// readMessage returns with a fault only the message's id, and that only if it is valid.
func readMessage(body []byte) (message, *toolcall.RPCError) {
	if err := arguments.Check(body, contracts.MaxNesting+envelopeDepth); err != nil {
		return message{}, fault(jsonrpc.CodeParseError, "the body cannot be read: "+err.Error())
	}
	var m message
	if json.Unmarshal(body, &m) != nil {
		return message{}, fault(jsonrpc.CodeInvalidRequest, "the body must be one JSON-RPC message; this protocol version has no batches")
	}
	if m.ID != nil && !validID(m.ID) {
		return message{}, fault(jsonrpc.CodeInvalidRequest, "id must be a string, or an integer of at most 53 bits")
	}
	if err := m.check(); err != nil {
		return message{ID: m.ID}, fault(jsonrpc.CodeInvalidRequest, err.Error())
	}
	return m, nil
}

func validID(id jsontext.Value) bool {
	var n int64
	return id.Kind() == '"' || id.Kind() == '0' && json.Unmarshal(id, &n) == nil && -maxExactID <= n && n <= maxExactID
}

func (m message) check() error {
	request, known := isRequest[m.Method]
	switch {
	case m.Version != "2.0":
		return errors.New(`jsonrpc must be "2.0"`)
	case m.Method == "" && (m.ID == nil || (m.Result == nil) == (m.Error == nil)):
		return errors.New("a message needs a method, or else an id with either a result or an error")
	case known && request != (m.ID != nil):
		return errors.New("a request must have an id, and a notification must not")
	case m.Params.Kind() != '{' && (m.Method == methodInitialize || m.Method == methodCall):
		return errors.New("params must be an object")
	}
	return nil
}

// id is that of a message which readMessage has passed.
func (m message) id() jsonrpc.ID {
	var value any
	_ = json.Unmarshal(m.ID, &value) // A notification has none.
	id, _ := jsonrpc.MakeID(value)
	return id
}

// response leaves out the words of an error, so that nothing can quote the host.
func (m message) response() *jsonrpc.Response {
	response := &jsonrpc.Response{ID: m.id(), Result: []byte(m.Result)}
	if m.Error != nil {
		response.Error = errNoAnswer
	}
	return response
}

// offered reports whether the SDK is to handle the message.
func (m message) offered() bool {
	_, known := isRequest[m.Method]
	return known || m.Method == ""
}
