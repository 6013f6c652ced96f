package e2e

import (
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

func TestAModelCallThatIsStillRunningHasItsLeaseRenewed(t *testing.T) {
	t.Parallel()
	s := gateStart(t, gateLimits("", ""))
	running := s.begin(t, s.patient("p"), "talker", sseEvents)
	// The sweep puts off a deadline too, but only one that has passed, and by less.
	const renewed = `select d.kind from countersign.deadlines d join countersign.events e on e.stream = d.stream and e.version = 1
		where d.kind = 'model' and d.due > e.at + interval '11 s' and d.due > now() + interval '5 s'`
	harness.Eventually(t, "the lease is renewed", func() bool { return len(cliSQL(t, s.config.Database, renewed)) == 1 })
	running.say("Hello.")
	running.finish()
}
