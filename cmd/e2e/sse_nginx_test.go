//go:build external

package e2e

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const sseIdleSeconds = 4

// sseNginxConfig leaves buffering on, as it is by default, and compresses every type.
const sseNginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {}
http {
  access_log off;
  client_body_temp_path body;
  proxy_temp_path proxy;
  fastcgi_temp_path fastcgi;
  uwsgi_temp_path uwsgi;
  scgi_temp_path scgi;
  gzip on;
  gzip_types *;
  gzip_proxied any;
  gzip_min_length 0;
  server {
    listen %s;
    location / {
      proxy_pass %s;
      proxy_read_timeout %ds;
    }
  }
}
`

// sseProgram starts a program, which is killed when the test ends.
func sseProgram(t *testing.T, command *exec.Cmd) {
	t.Helper()
	var output harness.Output
	command.Stdout, command.Stderr, command.WaitDelay = &output, &output, harness.Patience
	harness.Check(t, command.Start())
	t.Cleanup(func() {
		if _ = command.Wait(); t.Failed() {
			t.Logf("%s wrote:\n%s", command.Path, output.String())
		}
	})
}

// sseNginx returns the URL of an nginx in front of the target.
func sseNginx(t *testing.T, target string) string {
	t.Helper()
	free, dir := harness.Must(net.Listen("tcp", "127.0.0.1:0"))(t), t.TempDir()
	config := filepath.Join(dir, "nginx.conf")
	harness.Check(t, os.WriteFile(config, fmt.Appendf(nil, sseNginxConfig, free.Addr(), target, sseIdleSeconds), 0o600))
	onPath, _ := exec.LookPath("nginx")
	harness.Check(t, free.Close())
	sseProgram(t, exec.CommandContext(t.Context(), cmp.Or(onPath, "/usr/sbin/nginx"), "-p", dir, "-c", config, "-e", "stderr"))
	// It writes the file only once the port is its own.
	harness.Eventually(t, "nginx listens", func() bool { return errorOf(os.Stat(filepath.Join(dir, "nginx.pid"))) == nil })
	return "http://" + free.Addr().String()
}

func TestExternalSSE01_ChunksArriveApartThroughNginxAndOutliveItsIdleTimeout(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user := contracts.Client{URL: sseNginx(t, s.URL), Credential: s.patient("patient-1").Credential}
	turns := []*sseTurn{s.begin(t, user, "talker", sseEvents), s.begin(t, user, "talker", sseLines)}
	for _, turn := range turns {
		turn.say(ssePieces...)
		asked := sseFollow(t, user, turn.format, turn.id, sseHeader("Accept-Encoding", "gzip"))
		if asked.drop(); asked.status != http.StatusOK || asked.header.Get("Content-Encoding") != "gzip" {
			t.Fatalf("nginx does not compress the stream: %d %v", asked.status, asked.header)
		}
	}
	for _, turn := range turns {
		// Heartbeats are at least a second apart.
		turn.expectHeartbeats(sseIdleSeconds + 2)
		turn.say(" Still here.")
		turn.finish()
	}
}
