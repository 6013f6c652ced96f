//go:build chaos

package chaos

import (
	_ "embed"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/commands/sabotage"
)

const (
	kioskSecret    = "kiosk-secret-0123456789"
	operatorSecret = "operator-secret-0123456789"
)

// The variables by which a node is told what to switch off, and where to look for a trap.
const (
	guardVariable = "CHAOS_GUARD"
	trapVariable  = "CHAOS_TRAP"
)

//go:embed catalog.yaml
var catalogText string

// node is a countersign serve process, with links of its own to Postgres and to each NATS server.
type node struct {
	server
	toPostgres *harness.Proxy
	toBrokers  []*harness.Proxy
	trapFile   string
}

func (r *rig) newNode(keyRing string) *node {
	n := &node{server: server{t: r.t, address: reserve(r.t), ready: `"msg":"ready"`}, trapFile: filepath.Join(r.t.TempDir(), "trap")}
	config := harness.Config{
		Catalog: strings.NewReplacer("BUDGET_TOKENS", strconv.Itoa(r.budget), "OUTPUT_TOKENS", strconv.Itoa(tokensPerCall)).Replace(catalogText),
		Data:    r.t.TempDir(), KeyRing: keyRing,
		Env: []string{
			"KIOSK_SECRET=" + kioskSecret, "OPERATOR_SECRET=" + operatorSecret, "DOWNSTREAM=http://" + r.downstream.address,
			"MODEL_URL=" + r.model.URL, "TIMEOUT=" + r.timeout.String(), "CONFIRM_WITHIN=" + (3 * r.timeout).String(), "ZONE=" + noon,
			guardVariable + "=" + string(r.off), trapVariable + "=" + n.trapFile,
		},
	}
	n.toPostgres, config.Database = harness.ProxyDatabase(r.t, r.database)
	var urls []string
	for _, broker := range r.brokers {
		link := harness.ProxyTo(r.t, broker.address)
		n.toBrokers, urls = append(n.toBrokers, link), append(urls, "nats://"+link.Address)
	}
	config.NATS = strings.Join(urls, ",")
	n.launch = func() *harness.Process { return config.Launch(r.t, "--listen", n.address) }
	n.start()
	return n
}

// noon is a time zone in which a run has one day's budget, since it begins at midday.
var noon = fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)

// arm makes the node send itself the signal when a command next reaches the point.
func (n *node) arm(point sabotage.Point, signal syscall.Signal) {
	trap := fmt.Sprintf("%s %d", point, signal)
	harness.Check(n.t, os.WriteFile(n.trapFile, []byte(trap), 0o600))
	n.Signal(syscall.SIGUSR1)
	harness.Eventually(n.t, "the trap is set", func() bool { return strings.Contains(n.Stdout.String(), trap) })
}

func (n *node) sprung() bool { return strings.Contains(n.Stdout.String(), "sprung") }

// obey runs inside a node, and is the other end of newNode and arm.
func obey() {
	sabotage.Disable(sabotage.Guard(os.Getenv(guardVariable)))
	orders := make(chan os.Signal, 1)
	signal.Notify(orders, syscall.SIGUSR1)
	go func() {
		for range orders {
			var (
				point sabotage.Point
				blow  syscall.Signal
			)
			trap, _ := os.ReadFile(os.Getenv(trapVariable)) // Without it, arm gives up.
			if _, err := fmt.Sscan(string(trap), &point, &blow); err == nil {
				sabotage.Arm(point, func() { spring(blow) })
				fmt.Println(string(trap))
			}
		}
	}()
}

func spring(blow syscall.Signal) {
	fmt.Println("sprung")
	_ = syscall.Kill(os.Getpid(), blow)
	// The signal may go to another thread, and this one must not run on meanwhile.
	time.Sleep(time.Second)
}
