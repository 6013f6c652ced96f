//go:build chaos

package chaos

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

// brokerVariable makes the test binary act as a NATS server.
const brokerVariable = "CHAOS_AS_NATS"

// serveNATS is the NATS server's own main.
func serveNATS() error {
	options, err := natsd.ConfigureOptions(flag.NewFlagSet("nats-server", flag.ExitOnError), os.Args[1:], nil, nil, nil)
	if err != nil {
		return err
	}
	broker, err := natsd.NewServer(options)
	if err != nil {
		return err
	}
	broker.ConfigureLogger()
	broker.Start()
	broker.WaitForShutdown()
	return nil
}

// newBrokers starts one server, or a cluster of three. None tells clients of another, so a node keeps to its own links.
func newBrokers(t *testing.T, cluster bool) (brokers []*server) {
	routes := []string{""}
	if cluster {
		routes = []string{"nats://" + reserve(t), "nats://" + reserve(t), "nats://" + reserve(t)}
	}
	for i, route := range routes {
		b := &server{t: t, address: reserve(t), data: t.TempDir(), ready: "Server is ready"}
		host, port, _ := strings.Cut(b.address, ":")
		args := []string{"--jetstream", "--store_dir", b.data, "--addr", host, "--port", port, "--name", fmt.Sprint("nats-", i)}
		if cluster {
			args = append(args, "--cluster_name", "chaos", "--cluster", route, "--routes", strings.Join(routes, ","), "--no_advertise")
		}
		b.launch = func() *harness.Process { return harness.Launch(t, []string{brokerVariable + "=1"}, args...) }
		brokers = append(brokers, b)
	}
	together(brokers, (*server).start)
	return brokers
}

// connectNATS gives the harness a connection that does not hear its own messages.
func (r *rig) connectNATS() *nats.Conn {
	var urls []string
	for _, broker := range r.brokers {
		urls = append(urls, "nats://"+broker.address)
	}
	return harness.Must(nats.Connect(strings.Join(urls, ","), nats.NoEcho(), nats.Timeout(harness.Patience),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})))(r.t)
}

// whileTampering follows each hint, hand-over and wake-up with the payloads that forge makes of it. It does so
// until act has returned and a message has passed.
func (r *rig) whileTampering(forge func(payload []byte) [][]byte, act func()) {
	conn := r.connectNATS()
	defer conn.Close()
	var seen atomic.Bool
	for _, subject := range []string{"work", "handover.>", "concluded"} {
		harness.Must(conn.Subscribe("countersign.*."+subject, func(m *nats.Msg) {
			seen.Store(true)
			for _, payload := range forge(m.Data) {
				_ = conn.Publish(m.Subject, payload) // A forgery that is lost harms nobody.
			}
		}))(r.t)
	}
	act()
	harness.Eventually(r.t, "a message has passed", seen.Load)
}

func twice(payload []byte) [][]byte { return [][]byte{payload, payload} }

func poisoned(payload []byte) [][]byte {
	return [][]byte{payload[:len(payload)/2], []byte(`{"commandId":7}`), []byte("sixteen bytes...")}
}
