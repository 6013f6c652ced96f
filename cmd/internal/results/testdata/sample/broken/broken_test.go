package broken

import "testing"

func TestABC13_DoesNotCompile(t *testing.T) { undefined() }
