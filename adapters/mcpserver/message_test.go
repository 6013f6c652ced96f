package mcpserver

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/countersign-engine/countersign/contracts"
)

// Authorisation goes by the method that was read here, so the SDK must read the same one.
func FuzzTheSDKAgreesOnAnyMessageThatPasses(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"ping"}`, `{"jsonrpc":"2.0","id":"a","result":{}}`, `{"jsonrpc":"2.0","id":1,"method":"ping","Method":"tools/call"}`,
		`{"jsonrpc":"2.0","id":1,"method":"ping","method":"x"}`, `{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":""}}`, `[]`, `null`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		m, invalid := readMessage(body)
		if invalid != nil {
			return
		}
		decoded, err := jsonrpc.DecodeMessage(body)
		if request, ok := decoded.(*jsonrpc.Request); err != nil || ok && request.Method != m.Method || !ok && m.Method != "" {
			t.Errorf("the SDK reads %s as %+v, %v", body, decoded, err)
		}
	})
}

func TestTheSchemasNameTheFieldsOfTheirTypes(t *testing.T) {
	type schema struct{ Properties map[string]json.RawMessage }
	var tools []struct {
		Name        string
		InputSchema schema
	}
	var output schema
	if json.Unmarshal(toolsJSON, &tools) != nil || json.Unmarshal(resultSchema, &output) != nil {
		t.Fatal("a schema is not JSON")
	}
	schemas := map[string]schema{"result": output}
	for _, tool := range tools {
		schemas[tool.Name] = tool.InputSchema
	}
	for name, wire := range map[string]reflect.Type{
		"result": reflect.TypeFor[result](), contracts.CapabilitySearch: reflect.TypeFor[contracts.CapabilityQuery](),
		contracts.CapabilityDescribe: reflect.TypeFor[contracts.CapabilityName](), contracts.CapabilityInvoke: reflect.TypeFor[contracts.Invocation](),
	} {
		var fields []string
		for field := range wire.Fields() {
			fields = append(fields, strings.TrimSuffix(field.Tag.Get("json"), ",omitempty"))
		}
		if slices.Sort(fields); !slices.Equal(fields, slices.Sorted(maps.Keys(schemas[name].Properties))) {
			t.Errorf("the schema of %s does not list exactly %v", name, fields)
		}
	}
}
