package capability

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/contracts"
)

func TestOnlyASuccessHasNoErrorCodeAndNoOpenCommandInvitesARetry(t *testing.T) {
	for _, state := range contracts.States {
		r := resultOf(contracts.Command{State: state, Error: &contracts.CommandError{Code: "TOOL_REFUSED"}})
		open := state.Running() || state == contracts.StatePrepared || state == contracts.StateUnknown
		if (r.ErrorCode == "") != (state == contracts.StateSucceeded) || strings.Contains(r.Message, "Do not try again") != open {
			t.Errorf("%s gives %+v", state, r)
		}
	}
}
