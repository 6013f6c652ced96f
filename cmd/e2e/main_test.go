// Package e2e tests the product as its users meet it: real processes, over their public interfaces.
package e2e

import (
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
