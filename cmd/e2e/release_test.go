//go:build external

package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

const (
	releaseModule  = "github.com/countersign-engine/countersign"
	releaseVersion = "v0.1.0"
)

// release is the working tree as a tagged repository, which stands in for the hosted one.
type release struct {
	clone, modules string
	env            []string
}

// newRelease gives git and go no way to the network, and a module cache that ends with the test. Its
// dependencies come from the usual cache, and -trimpath lets them keep what was compiled from there.
func newRelease(t *testing.T) release {
	r := release{clone: t.TempDir(), modules: t.TempDir()}
	r.env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") || strings.HasPrefix(v, "COUNTERSIGN_") })
	root := harness.Must(filepath.Abs("../.."))(t)
	r.run(t, root, "go", "mod", "download")
	downloads := filepath.Join(r.run(t, root, "go", "env", "GOMODCACHE"), "cache", "download")
	config := fmt.Sprintf("[url %q]\ninsteadOf = https://%s\n[user]\nname = Test\nemail = test@example.com\n", "file://"+r.clone, releaseModule)
	r.env = append(r.env,
		"GIT_CONFIG_GLOBAL="+harness.File(t, config), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GOPRIVATE="+releaseModule, "GONOPROXY="+releaseModule, "GOPROXY=file://"+downloads, "GOSUMDB=off", "GOWORK=off",
		"GOMODCACHE="+r.modules, "GOFLAGS=-trimpath -modcacherw", "CGO_ENABLED=0")
	r.run(t, r.clone, "git", "init", "--quiet")
	r.run(t, r.clone, "git", "--work-tree", root, "add", "--all")
	r.run(t, r.clone, "git", "commit", "--quiet", "--message", "Release")
	r.run(t, r.clone, "git", "tag", releaseVersion)
	r.run(t, r.clone, "git", "reset", "--quiet", "--hard")
	return r
}

func (r release) run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, r.env, &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s%s", program, args, err, output, &complaints)
	}
	return strings.TrimSpace(string(output))
}

func (r release) install(t *testing.T, dir string, args ...string) (binary string) {
	t.Helper()
	bin := t.TempDir()
	r.env = append(slices.Clip(r.env), "GOBIN="+bin)
	r.run(t, dir, "go", append([]string{"install", "-ldflags=-s"}, args...)...)
	return filepath.Join(bin, "countersign")
}

// expectDemo runs the binary in an empty folder.
func (r release) expectDemo(t *testing.T, binary, version string) {
	t.Helper()
	if got, want := r.run(t, t.TempDir(), binary, "--version"), fmt.Sprintf("countersign %s %s/%s", version, runtime.GOOS, runtime.GOARCH); got != want {
		t.Errorf("it calls itself %q, want %q", got, want)
	}
	expectMentions(t, r.run(t, t.TempDir(), binary, "demo", "--once"), "All done.", "2 booking requests for 2 confirmed bookings")
}

// It is not parallel, so that its compilers do not starve the tests that watch a browser.
func TestExternalRelease(t *testing.T) {
	r := newRelease(t)
	for name, test := range map[string]func(*testing.T){
		"installed from a clone": r.installsFromAClone,
		"unpacked":               r.unpacks,
		"installed by version":   r.installsByVersion,
		"imported as a client":   r.isImported,
	} {
		t.Run(name, test)
	}
}

func (r release) installsFromAClone(t *testing.T) {
	r.expectDemo(t, r.install(t, r.clone, "./cmd/countersign"), releaseVersion)
}

func (r release) unpacks(t *testing.T) {
	// The go command would never give this version, so it shows that the stamp works.
	const version = "v0.1.0-stamped"
	r.run(t, r.clone, "task", "dist", "PLATFORMS=host", "VERSION="+version)
	name, unpacked := strings.Join([]string{"countersign", version, runtime.GOOS, runtime.GOARCH}, "_"), t.TempDir()
	archive := filepath.Join(r.clone, "dist", name+".tar.gz")
	sums := string(harness.Must(os.ReadFile(filepath.Join(r.clone, "dist", "SHA256SUMS")))(t))
	if want := fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(harness.Must(os.ReadFile(archive))(t)), name); sums != want {
		t.Errorf("the checksums are %q, want %q", sums, want)
	}
	r.run(t, unpacked, "tar", "-xzf", archive)
	expectMentions(t, r.run(t, unpacked, "ls", name), "README.md", "CHANGELOG.md", "docs")
	r.expectDemo(t, filepath.Join(unpacked, name, "countersign"), version)
}

// A module's zip silently drops links, vendor folders and nested modules. Only the benchmark's may go.
func (r release) installsByVersion(t *testing.T) {
	// Under a version, our own packages are new to the build cache. Optimising them would only cost time.
	r.expectDemo(t, r.install(t, t.TempDir(), "-gcflags="+releaseModule+"/...=-N -l -dwarf=false", releaseModule+"/cmd/countersign@"+releaseVersion), releaseVersion)
	fetched := os.DirFS(filepath.Join(r.modules, releaseModule+"@"+releaseVersion))
	for name := range strings.SplitSeq(r.run(t, r.clone, "git", "-c", "core.quotePath=false", "ls-files"), "\n") {
		if dropped := errorOf(fs.Stat(fetched, name)) != nil; dropped != strings.HasPrefix(name, "cmd/bench/") {
			t.Errorf("%s is dropped from the module: %t", name, dropped)
		}
	}
}

const releaseImporter = `package main

import (
	"context"
	"fmt"
	"os"

	"` + releaseModule + `/contracts"
)

func main() {
	session := contracts.Session{Client: contracts.Client{URL: os.Args[1], Credential: os.Args[2]}}
	command, err := session.Prepare(context.Background(), contracts.PrepareRequest{Tool: "hold", Arguments: []byte(os.Args[3])})
	fmt.Println(command.State, err)
}
`

func (r release) isImported(t *testing.T) {
	project, s := t.TempDir(), newSite(t, usualCatalog)
	harness.Check(t, os.WriteFile(filepath.Join(project, "main.go"), []byte(releaseImporter), 0o600))
	r.run(t, project, "go", "mod", "init", "example.com/kiosk")
	r.run(t, project, "go", "get", releaseModule+"/contracts@"+releaseVersion)
	r.run(t, project, "go", "mod", "tidy")
	compiled := r.run(t, project, "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}")
	if compiled != releaseModule+"/contracts\nexample.com/kiosk" {
		t.Errorf("beside the standard library, it compiles\n%s", compiled)
	}
	expectMentions(t, r.run(t, project, "go", "run", ".", s.URL, s.patient("patient-1").Credential, slot(1)), "SUCCEEDED <nil>")
	s.expectWrites(t, "/hold", 1)
}
