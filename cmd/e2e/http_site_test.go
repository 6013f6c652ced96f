package e2e

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// httpSite is a site whose every answer under /v2 is checked against the OpenAPI file.
type httpSite struct {
	*site
	t        *testing.T
	routes   *http.ServeMux
	compiler *jsonschema.Compiler

	mu sync.Mutex
	// unseen holds each documented success, such as "GET /v2/tools 200", that has not come yet.
	unseen map[string]bool
	// documented holds all of them.
	documented map[string]bool
	// frames holds the kinds of frame that have come.
	frames map[string]bool
}

func newHTTPSite(t *testing.T, catalog string) *httpSite { return httpWatch(t, newSite(t, catalog)) }

func httpWatch(t *testing.T, s *site) *httpSite {
	w := &httpSite{site: s, t: t, routes: http.NewServeMux(), compiler: jsonschema.NewCompiler(), documented: map[string]bool{}}
	w.compiler.AssertFormat()
	harness.Check(t, w.compiler.AddResource("urn:openapi", harness.Must(jsonschema.UnmarshalJSON(bytes.NewReader(contracts.OpenAPI)))(t)))
	var document struct {
		Paths map[string]map[string]struct{ Responses map[string]any }
	}
	harness.Check(t, json.Unmarshal(contracts.OpenAPI, &document))
	for path, methods := range document.Paths {
		for method, operation := range methods {
			route := strings.ToUpper(method) + " " + path
			w.routes.Handle(route, http.NotFoundHandler())
			delete(operation.Responses, "default")
			for status := range operation.Responses {
				w.documented[route+" "+status] = true
			}
		}
	}
	w.unseen, w.frames = maps.Clone(w.documented), map[string]bool{}
	return w
}

func (w *httpSite) as(credential string) contracts.Client {
	return contracts.Client{URL: w.URL, Credential: credential, HTTP: &http.Client{Transport: w}}
}

func (w *httpSite) user(secret string, request contracts.TokenRequest) contracts.Client {
	w.t.Helper()
	return w.as(harness.Must(w.as(secret).MintToken(w.t.Context(), request))(w.t).Token)
}

func (w *httpSite) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	w.check(r, response, body)
	return response, err
}

func (w *httpSite) check(r *http.Request, response *http.Response, body []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, route := w.routes.Handler(r)
	method, path, _ := strings.Cut(route, " ")
	status, mediaType := strconv.Itoa(response.StatusCode), response.Header.Get("Content-Type")
	escape := strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace
	operation := "/paths/" + escape(path) + "/" + strings.ToLower(method)
	delete(w.unseen, route+" "+status)
	switch {
	case response.StatusCode >= http.StatusBadRequest && mediaType == "application/problem+json":
		w.validate("/components/schemas/Problem", body)
	case response.StatusCode < http.StatusBadRequest && !strings.HasPrefix(r.URL.Path, "/v2/"):
	case !w.documented[route+" "+status]:
		w.t.Errorf("%s %s answered %s as %s, which is not documented", r.Method, r.URL.Path, status, mediaType)
	case mediaType == "application/x-ndjson" || strings.HasPrefix(mediaType, "text/event-stream"):
		w.validateFrames(operation+"/responses/"+status+"/x-frames/", body)
	case response.StatusCode != http.StatusNoContent:
		w.validate(operation+"/responses/"+status+"/content/"+escape(mediaType)+"/schema", body)
	}
}

func (w *httpSite) validate(pointer string, body []byte) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if err == nil {
		var schema *jsonschema.Schema
		if schema, err = w.compiler.Compile("urn:openapi#" + pointer); err == nil {
			err = schema.Validate(value)
		}
	}
	if err != nil {
		w.t.Errorf("%.500s does not fit %s: %v", body, pointer, err)
	}
}

// validateFrames reads either form of stream.
func (w *httpSite) validateFrames(pointer string, body []byte) {
	var kind string
	for line := range strings.Lines(string(body)) {
		var members map[string]json.RawMessage
		if name, ok := strings.CutPrefix(line, "event:"); ok {
			kind = strings.TrimSpace(name)
		} else if data, ok := strings.CutPrefix(line, "data:"); ok {
			w.validate(pointer+kind, []byte(data))
		} else if json.Unmarshal([]byte(line), &members) == nil {
			kind = strings.Trim(string(members["kind"]), `"`)
			delete(members, "kind")
			delete(members, "id")
			w.validate(pointer+kind, []byte(asText(w.t, members)))
		}
		w.frames[kind] = true
	}
}

// httpAgentRoute matches the routes that need an agent.
var httpAgentRoute = regexp.MustCompile(`/v2/(conversations|turns|results)|/steps`)

// expectEverySuccessSeen looks at the routes that need an agent, or else at all the others.
func (w *httpSite) expectEverySuccessSeen(ofAgents bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.unseen, func(success string, _ bool) bool { return httpAgentRoute.MatchString(success) != ofAgents })
	if len(w.unseen) > 0 {
		w.t.Errorf("never seen: %q", slices.Sorted(maps.Keys(w.unseen)))
	}
}

// send makes a request such as "GET /v2/tools", exactly as given but for a new idempotency key.
func (w *httpSite) send(credential, line, body string, edits ...func(*http.Request)) wireAnswer {
	w.t.Helper()
	method, target, _ := strings.Cut(line, " ")
	r := harness.Must(http.NewRequestWithContext(w.t.Context(), method, w.URL+target, strings.NewReader(body)))(w.t)
	r.Header.Set("Idempotency-Key", rand.Text())
	if credential != "" {
		r.Header.Set("Authorization", "Bearer "+credential)
	}
	for _, edit := range edits {
		edit(r)
	}
	return answerTo(w.t, w, r)
}

func httpHeader(name, value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set(name, value) }
}
