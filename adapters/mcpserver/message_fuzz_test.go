package mcpserver

import (
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// What is accepted goes on to the SDK, and must mean the same there.
func FuzzReadMessage(f *testing.F) {
	for _, seed := range []string{
		``, `[]`, `null`, `{"jsonrpc":"2.0","id":1,"method":"ping"}`, `{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		`{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"book"}}`, `{"jsonrpc":"2.0","id":1,"result":{}}`,
		`{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"a"}}`, `{"jsonrpc":"2.0","id":1,"method":"ping","method":"tools/call"}`,
		`{"jsonrpc":"2.0","id":1,"method":"ping","Method":"tools/call"}`, `{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`,
		`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`, `{"jsonrpc":"2.0","id":null,"method":"ping"}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		m, refusal := readMessage(body)
		if refusal != nil {
			if m.Method != "" || m.ID != nil && !json.Valid(m.ID) {
				t.Errorf("a refusal came with %+v", m)
			}
			return
		}
		decoded, err := jsonrpc.DecodeMessage(body)
		if err != nil {
			t.Fatal(err)
		}
		request, isRequest := decoded.(*jsonrpc.Request)
		if isRequest != (m.Method != "") || isRequest && (request.Method != m.Method || request.IsCall() != (m.ID != nil) || string(request.Params) != string(m.Params)) {
			t.Errorf("we read %+v, and the SDK %+v", m, decoded)
		}
	})
}
