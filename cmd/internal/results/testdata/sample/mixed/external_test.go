//go:build external

package mixed_test

import "testing"

func TestExternalABC08_NeedsATag(t *testing.T) {}
