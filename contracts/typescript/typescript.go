// Package typescript holds the compiled TypeScript client, so that a Go program can serve it.
package typescript

import "embed"

// Modules has the client's JavaScript under lib/. Its entry is lib/index.js.
//
//go:embed lib/*.js
var Modules embed.FS
