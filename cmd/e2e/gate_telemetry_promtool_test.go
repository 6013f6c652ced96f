//go:build external

package e2e

import (
	"os/exec"
	"testing"
)

func TestExternalPromtoolAcceptsTheRulesAndTheyFireAsMeant(t *testing.T) {
	for _, args := range [][]string{{"check", "rules", "--lint-fatal", rulesFile}, {"test", "rules", "testdata/prometheus-rules-test.yaml"}} {
		if output, err := exec.CommandContext(t.Context(), "promtool", args...).CombinedOutput(); err != nil {
			t.Errorf("promtool %v: %v\n%s", args, err, output)
		}
	}
}
