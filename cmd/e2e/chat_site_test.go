package e2e

import (
	"context"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/domain/model"
)

const chatSecret = "lobby-secret-0123456789"

// chatSite serves the catalog in docs/agents.md, as it is written there.
type chatSite struct {
	*harness.Node
	rooms *harness.Downstream
	model *providertest.Server
}

func chatStartSite(t *testing.T, script providertest.Handler) chatSite {
	s := chatSite{rooms: harness.NewDownstream(t), model: providertest.OpenAI(t, script)}
	s.rooms.On("/holds", harness.Answer(http.StatusOK, `{"holdId":"h-1"}`))
	s.rooms.On("/search", func(w http.ResponseWriter, r *http.Request) {
		rooms := `{"id":"r-1","name":"Maple","floor":2},{"id":"r-2","name":"Willow","floor":4}`
		if criteria, _ := io.ReadAll(r.Body); strings.Contains(string(criteria), "floor") {
			rooms = ""
		}
		harness.Answer(http.StatusOK, `{"rooms":[`+rooms+`]}`)(w, r)
	})
	s.Node = harness.NewConfig(t, docFile(t, "agent.yaml"),
		"LOBBY_SECRET="+chatSecret, "ROOMS_URL="+s.rooms.URL, "MODEL_URL="+s.model.URL, "MODEL_KEY=a-key", "MODEL=small").Start(t)
	return s
}

// chatSearching is a model that searches for a room, whatever it is asked.
func chatSearching(r *providertest.Request, w *providertest.Writer) {
	if r.Last().Role == model.ToolResult {
		w.Text("There are ", "some rooms.")
	} else {
		w.Call("find_rooms", `{"seats":6,"floor":3}`)
	}
}

// chatProcess is countersign chat with a pipe for its input.
type chatProcess struct {
	t      *testing.T
	cmd    *exec.Cmd
	in     io.WriteCloser
	output harness.Output
}

// chatLaunch talks to the site's agent as staff-1. Later arguments override the usual ones.
func chatLaunch(t *testing.T, url string, args ...string) *chatProcess {
	ctx, cancel := context.WithTimeout(t.Context(), 3*harness.Patience)
	args = append([]string{"chat", "--url", url, "--token", chatSecret, "--agent", "rooms", "--user", "staff-1"}, args...)
	p := &chatProcess{t: t, cmd: harness.Command(ctx, t, nil, args...)}
	p.cmd.Stdout, p.cmd.Stderr, p.in = &p.output, &p.output, harness.Must(p.cmd.StdinPipe())(t)
	harness.Check(t, p.cmd.Start())
	t.Cleanup(func() {
		cancel()
		if _ = p.cmd.Wait(); t.Failed() {
			t.Logf("the chat wrote:\n%.8000s", p.output.String())
		}
	})
	return p
}

func (p *chatProcess) send(text string) *chatProcess {
	p.t.Helper()
	harness.Must(io.WriteString(p.in, text))(p.t)
	return p
}

func (p *chatProcess) await(text string) {
	p.t.Helper()
	harness.Eventually(p.t, "the chat says "+text, func() bool { return strings.Contains(p.output.String(), text) })
}

// end closes the input, and then is exit.
func (p *chatProcess) end(code int, fragments ...string) string {
	p.t.Helper()
	harness.Check(p.t, p.in.Close())
	return p.exit(code, fragments...)
}

// exit expects an exit code and some fragments, and returns the whole output.
func (p *chatProcess) exit(code int, fragments ...string) string {
	p.t.Helper()
	if _ = p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != code {
		p.t.Errorf("the chat ended with %v, not %d", p.cmd.ProcessState, code)
	}
	cliExpectText(p.t, p.output.String(), fragments...)
	return p.output.String()
}

func (s chatSite) expectReservations(t *testing.T, want int) {
	t.Helper()
	if got := len(s.rooms.Ledger("/reservations")); got != want {
		t.Errorf("the system got %d reservations, not %d", got, want)
	}
}
