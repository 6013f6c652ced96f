package main

import (
	"net/http"
	"reflect"
	"regexp"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/countersign-engine/countersign/adapters/httpapi"
	"github.com/countersign-engine/countersign/contracts"
)

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

func openAPI([]byte) ([]byte, error) {
	registry := newRegistry("#/components/schemas/")
	document := &huma.OpenAPI{
		OpenAPI:  "3.1.0",
		Info:     &huma.Info{Title: "Countersign", Version: "2"},
		Security: []map[string][]string{{"bearer": {}}, {"signature": {}}},
		Components: &huma.Components{Schemas: registry, SecuritySchemes: map[string]*huma.SecurityScheme{
			"bearer":    {Type: "http", Scheme: "bearer", Description: "A client's secret or a user's token."},
			"signature": {Type: "http", Scheme: contracts.SignatureScheme, Description: "A client's signature: TENANT:CLIENT:TIME:NONCE:MAC."},
		}},
	}
	for _, o := range new(httpapi.API).Operations() {
		document.AddOperation(describe(o, registry))
	}
	return indented(document)
}

func describe(o httpapi.Operation, registry huma.Registry) *huma.Operation {
	content := func(mediaType string, t reflect.Type) map[string]*huma.MediaType {
		if t == nil {
			return nil
		}
		return map[string]*huma.MediaType{mediaType: {Schema: registry.Schema(t, true, "")}}
	}
	described := &huma.Operation{
		OperationID: o.Name, Method: o.Method, Path: o.Path, Summary: o.Summary, Parameters: parameters(o, registry),
		Responses: map[string]*huma.Response{
			strconv.Itoa(o.Status): {Description: http.StatusText(o.Status), Content: content("application/json", o.Response)},
			"default":              {Description: "A problem", Content: content("application/problem+json", reflect.TypeFor[contracts.Problem]())},
		},
	}
	if o.Request != nil {
		described.RequestBody = &huma.RequestBody{Required: true, Content: content("application/json", o.Request)}
	}
	if o.Waits {
		described.Responses["202"] = &huma.Response{Description: "Still running after the wait", Content: content("application/json", o.Response)}
	}
	return described
}

func parameters(o httpapi.Operation, registry huma.Registry) (all []*huma.Param) {
	text := &huma.Schema{Type: huma.TypeString}
	for _, match := range pathParameter.FindAllStringSubmatch(o.Path, -1) {
		all = append(all, &huma.Param{Name: match[1], In: "path", Required: true, Schema: text})
	}
	for _, p := range o.Query {
		all = append(all, &huma.Param{Name: p.Name, In: "query", Description: p.Description, Schema: registry.Schema(p.Type, false, "")})
	}
	if o.Waits {
		all = append(all,
			&huma.Param{Name: "Idempotency-Key", In: "header", Required: true, Schema: text, Description: "Send the same key again with a retry."},
			&huma.Param{Name: "Prefer", In: "header", Schema: text, Description: "wait=N: seconds to wait for an outcome. 30 by default, and at most 600."})
	}
	return append(all, &huma.Param{Name: "traceparent", In: "header", Schema: text, Description: "W3C trace context. Its trace id becomes the traceId."})
}
