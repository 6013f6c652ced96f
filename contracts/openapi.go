package contracts

import _ "embed"

//go:generate go run ../cmd/internal/generate ..

// OpenAPI describes the HTTP API in OpenAPI 3.1.
//
//go:embed openapi.json
var OpenAPI []byte
