//go:build chaos

package chaos

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

var (
	seedFlag     = flag.Uint64("seed", 1, "decides the faults and each client's errands; 0 draws one")
	commandsFlag = flag.Int("commands", 1500, "how many commands to run at least")
	faultsFlag   = flag.Int("faults", len(everyFault), "how many faults to inject")
	clientsFlag  = flag.Int("clients", 24, "how many clients to run at once")
	pauseFlag    = flag.Duration("pause", 100*time.Millisecond, "each client's rest between errands")
)

func TestMain(m *testing.M) {
	if os.Getenv(brokerVariable) != "" {
		if err := serveNATS(); err != nil {
			log.Fatal(err)
		}
		return
	}
	if os.Getenv(trapVariable) != "" {
		obey()
	}
	harness.Main(m)
}

// TestChaos is the short run, and with flags the full one.
func TestChaos(t *testing.T) {
	t.Parallel()
	p := gentle()
	p.seed, p.clients, p.pause, p.ownPostgres, p.cluster = cmp.Or(*seedFlag, rand.Uint64N(1e9)+1), *clientsFlag, *pauseFlag, true, true
	// A booking takes two calls, so the budget runs out with about a fifth of the load to go.
	p.budget = *commandsFlag * talking.weight / 100 * 2 * tokensPerCall * 4 / 5
	fmt.Printf("Running with seed %d.\n\n", p.seed)
	r := newRig(t, p)

	var dealt map[string]int
	began := time.Now()
	r.underLoad(func() { dealt = r.strike(schedule(p.seed, *faultsFlag), *commandsFlag) })
	took, e := time.Since(began), r.gather()
	fmt.Println(r.report(e, dealt, r.verify(e), took))

	for _, wanted := range []string{"booked in words", "booked over MCP", "stream hung up and resumed", "refused with EQUIVALENT_COMMAND_OPEN"} {
		if e.told.tally[wanted] == 0 {
			t.Errorf("the load never got as far as %q", wanted)
		}
	}
}

func TestASeedGivesOneScheduleWithEveryKindOfFault(t *testing.T) {
	words := func(seed uint64) (text string) {
		for _, b := range schedule(seed, 200) {
			text += fmt.Sprintln(b.part, b.name, b.target, b.choice, b.lasts)
		}
		return text
	}
	first := words(7)
	if first != words(7) || first == words(8) {
		t.Error("the schedule does not follow from its seed")
	}
	for _, f := range everyFault {
		if !strings.Contains(first, fmt.Sprint(f.part, " ", f.name, " ")) {
			t.Errorf("the schedule lacks %s %s", f.part, f.name)
		}
	}
}
