package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

// wideLine is what follows a verb. Unless it says otherwise, the verb runs as the staff, with no input, and succeeds.
type wideLine struct {
	args  []string
	input string
	// prints, if it is set, is what shows that the verb has done its work, whatever its exit code.
	prints string
}

func lineOf(args ...string) wideLine { return wideLine{args: args} }

func wideVerb(name string, fill func(w *wideSite) wideLine) wideCase {
	return wideCase{"countersign " + name, func(w *wideSite, verb string) func() {
		line := fill(w)
		return func() { w.run(strings.Fields(verb)[1:], line) }
	}}
}

func (w *wideSite) run(verb []string, line wideLine) {
	env := append([]string{"COUNTERSIGN_URL=" + w.URL, "COUNTERSIGN_TOKEN=" + adminSecret}, w.config.Env...)
	p := harness.Feed(w.b, strings.NewReader(line.input), env, slices.Concat(verb, line.args)...)
	if code := p.Wait(); line.prints == "" && code != 0 || !strings.Contains(p.Stdout.String(), line.prints) {
		w.b.Fatalf("%s exited with %d: %.2000s", verb, code, p.Stderr.String()+p.Stdout.String())
	}
}

func (w *wideSite) file(text string) string { return harness.File(w.b, text) }

func wideVerbs() (cases []wideCase) {
	for _, name := range []string{"documents list", "documents reindex", "secret list", "keyring status", "legal-hold list", "usage", "checkpoint", "rebuild"} {
		cases = append(cases, wideVerb(name, func(*wideSite) wideLine { return lineOf() }))
	}
	return slices.Concat(cases, wideClientVerbs(), wideCatalogVerbs(), wideStorageVerbs())
}

func wideClientVerbs() []wideCase {
	return []wideCase{
		wideVerb("chat", func(w *wideSite) wideLine {
			return wideLine{args: []string{"--token", w.patient.Credential, "--conversation", w.lastTurn.ConversationID}, input: w.prose() + "\n"}
		}),
		wideVerb("commands list", func(*wideSite) wideLine { return lineOf("--limit", "0") }),
		wideVerb("commands show", func(w *wideSite) wideLine { return lineOf(w.booked.CommandID) }),
		wideVerb("commands resolve", func(w *wideSite) wideLine { return lineOf(w.prepare("doubt").CommandID, "FAILED", w.prose()) }),
		wideVerb("token mint", func(*wideSite) wideLine { return lineOf(rand.Text(), "--token", kioskSecret) }),
		wideVerb("trace", func(w *wideSite) wideLine { return lineOf(w.bigTrace) }),
		wideVerb("trace, as spans", func(w *wideSite) wideLine { return lineOf(w.bigTrace, "--otlp", w.file("")) }),
		wideVerb("usage, with a bill", func(w *wideSite) wideLine {
			rows := strings.Repeat(time.Now().UTC().Format(time.DateOnly)+",small,10,10\n", 1000*w.size)
			return wideLine{args: []string{"--bill", w.file("day,model,input tokens,output tokens\n" + rows)}, prints: "small"}
		}),
		wideVerb("verify", func(w *wideSite) wideLine {
			return lineOf(w.file(strings.Repeat(harness.Must(w.staff.Checkpoint(w.b.Context()))(w.b).Text+"\n", 100*w.size)))
		}),
		wideVerb("documents put", func(w *wideSite) wideLine { return lineOf(w.folder(w.skills())) }),
		wideVerb("documents delete", func(w *wideSite) wideLine { return lineOf(w.document()) }),
		wideVerb("secret set", func(w *wideSite) wideLine { return wideLine{args: []string{w.secret()}, input: rand.Text()} }),
		wideVerb("secret delete", func(w *wideSite) wideLine { return lineOf(w.secret()) }),
		wideVerb("erase", func(w *wideSite) wideLine { return lineOf(w.subject()) }),
		wideVerb("legal-hold place", func(w *wideSite) wideLine { return lineOf(rand.Text(), "--reason", w.prose()) }),
		wideVerb("legal-hold lift", func(w *wideSite) wideLine { return lineOf(w.legalHold()) }),
	}
}

func wideCatalogVerbs() []wideCase {
	catalog := func(w *wideSite) wideLine { return lineOf(w.file(w.catalog())) }
	return []wideCase{
		wideVerb("catalog check", catalog),
		wideVerb("catalog publish", catalog),
		wideVerb("catalog import", func(w *wideSite) wideLine { return lineOf(w.mcpServer(), "--tenant", "mercy", "--allow", "127.0.0.1") }),
		wideVerb("skills reload", func(w *wideSite) wideLine { return lineOf(w.folder(w.skills())) }),
		wideVerb("tool try", func(w *wideSite) wideLine {
			return lineOf("book", "--catalog", w.file(w.catalog()), "--arguments", "@"+w.file(w.arguments()), "--answer", "@"+w.file(w.arguments()))
		}),
		wideVerb("provider probe", func(w *wideSite) wideLine {
			return wideLine{args: []string{"main", "--catalog", w.file(w.catalog())}, prints: "main small: "}
		}),
	}
}

func (w *wideSite) mcpServer() string {
	sdk := mcp.NewServer(&mcp.Implementation{Name: "stand-in"}, nil)
	for i := range wideToolCount * w.size {
		schema := json.RawMessage(`{"type":"object","properties":{"slotId":{"type":"string"},"count":{"type":"integer"}}}`)
		sdk.AddTool(&mcp.Tool{Name: fmt.Sprint("tool_", i), Description: words(20), InputSchema: schema}, nil)
	}
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return sdk }, nil))
	w.b.Cleanup(server.Close)
	return server.URL
}

func wideStorageVerbs() []wideCase {
	ring := func(w *wideSite) wideLine { return lineOf("--data", w.config.Data, "--keyring", w.config.KeyRing) }
	beside := func(w *wideSite) wideLine { return lineOf(onStorage(w.config.Peer(w.b))...) }
	rotated := func(w *wideSite) wideLine {
		w.run([]string{"keyring", "add"}, ring(w))
		return lineOf()
	}
	return []wideCase{
		wideVerb("demo", func(*wideSite) wideLine { return lineOf("--once") }),
		{"countersign serve, until it is ready", func(w *wideSite, _ string) func() {
			w.Stop()
			return w.restart
		}},
		wideVerb("migrate", beside),
		wideVerb("backup", func(w *wideSite) wideLine {
			return lineOf(onStorage(w.config, filepath.Join(w.b.TempDir(), "log.dump"))...)
		}),
		wideVerb("restore", func(w *wideSite) wideLine { return lineOf(onStorage(w.elsewhere(), w.backup())...) }),
		wideVerb("reapply", func(w *wideSite) wideLine {
			config, backup := w.elsewhere(), w.backup()
			w.run([]string{"restore"}, lineOf(onStorage(config, backup)...))
			return lineOf(onStorage(config, w.factsOf(func() { w.subject() }))...)
		}),
		wideVerb("keyring add", ring),
		wideVerb("keyring rotate", rotated),
		wideVerb("keyring retire", func(w *wideSite) wideLine {
			w.run([]string{"keyring", "rotate"}, rotated(w))
			return ring(w)
		}),
		wideVerb("restored", beside),
	}
}

func (w *wideSite) restart() {
	w.Node = w.config.Start(w.b)
	w.patient.URL, w.staff.URL = w.URL, w.URL
}

// elsewhere has the site's key ring, and an empty database.
func (w *wideSite) elsewhere() harness.Config {
	config := harness.NewConfig(w.b, "")
	config.KeyRing = w.config.KeyRing
	return config
}

func (w *wideSite) backup() string {
	file := filepath.Join(w.b.TempDir(), "log.dump")
	w.run([]string{"backup"}, lineOf(onStorage(w.config, file)...))
	return file
}

// factsOf returns a file with what an outside NATS server would have been told of the work.
func (w *wideSite) factsOf(work func()) string {
	ctx := w.b.Context()
	before := harness.Must(w.staff.Checkpoint(ctx))(w.b)
	work()
	conn := harness.Must(pgx.Connect(ctx, w.config.Database))(w.b)
	defer conn.Close(ctx)
	var facts string
	harness.Check(w.b, conn.QueryRow(ctx, `
		select string_agg(json_build_object('installation', $2::text, 'position', position, 'type', type, 'schema', schema, 'at', at, 'tenant', tenant,
			'traceId', replace(trace::text, '-', ''), 'subjectRef', subject, 'stream', stream, 'version', version,
			'details', convert_from(meta, 'UTF8')::json)::text, E'\n' order by position)
		from countersign.events where position > $1`, before.Position, strings.Split(before.Text, ":")[1]).Scan(&facts))
	return w.file(facts)
}
