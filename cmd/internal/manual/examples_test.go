package manual

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/countersign-engine/countersign/cmd/internal/cli"
	"github.com/countersign-engine/countersign/domain/catalog"
)

func each(t *testing.T, language string, check func(Page, Block)) {
	t.Helper()
	count := 0
	for _, p := range pages(t) {
		for _, b := range p.Blocks() {
			if b.Language == language {
				count++
				check(p, b)
			}
		}
	}
	if count == 0 {
		t.Errorf("the manual has no %s", language)
	}
}

// isRecord is true of the pages that report a long run, with the commands that made it.
func isRecord(p Page) bool {
	return p.Path == "docs/performance.md" || p.Path == "docs/test-results.md"
}

// The end-to-end tests run a page with follow(t, PAGE), and fetch a file with docFile(t, NAME).
func TestSomethingChecksEveryExample(t *testing.T) {
	tests := source(t, "cmd/e2e")
	for _, p := range slices.DeleteFunc(pages(t), isRecord) {
		followed := strings.Contains(tests, `follow(t, "`+strings.TrimPrefix(p.Path, "docs/")+`"`)
		for _, b := range p.Blocks() {
			checkedHere := b.Excuse != "" || slices.Contains([]string{"yaml", "go", "mermaid"}, b.Language)
			inScript := b.IsRun() || b.IsOutput() || b.File != "" && strings.Count(p.Script(), b.File) > 1
			fetched := regexp.MustCompile(`docFile\([\w.]+, "` + regexp.QuoteMeta(b.File) + `"\)`).MatchString
			if !checkedHere && (!inScript || !followed) && !fetched(tests) {
				t.Errorf("nothing checks this block of %s; docs/testing.md says how to mark it:\n%s", p.Path, b.Text)
			}
		}
	}
}

// anyValue will do as an address, a secret or a model's name.
func anyValue(name string) (string, bool) {
	if strings.HasSuffix(name, "_URL") {
		return "https://system.example", true
	}
	return name + "-0123456789abcdef", true
}

func TestEveryCatalogPassesTheCheckAndTheSchema(t *testing.T) {
	schema := must(jsonschema.NewCompiler().Compile(root + "/contracts/catalog.schema.json"))(t)
	each(t, "yaml", func(p Page, b Block) {
		if c, err := catalog.Parse([]byte(withClient(b.Text)), anyValue); err != nil {
			t.Errorf("%s: %v in:\n%s", p.Path, err, b.Text)
		} else if len(c.Warnings) > 0 {
			t.Errorf("%s: %v in:\n%s", p.Path, c.Warnings, b.Text)
		}
		asJSON := must(yaml.YAMLToJSON([]byte(b.Text)))(t)
		if err := schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(asJSON)))(t)); err != nil {
			t.Errorf("%s: %v in:\n%s", p.Path, err, b.Text)
		}
	})
}

// withClient lets an example give a tenant's settings alone, though a tenant exists only by having a client.
func withClient(example string) string {
	if strings.Contains(example, "clients:") {
		return example
	}
	return example + `clients: [{id: kiosk, tenant: mercy, secret: "${SECRET}", scopes: [commands]}]`
}

func TestTheSummaryReadsAsTheReferenceSays(t *testing.T) {
	reference := page(t, "docs/reference/catalog.md")
	blocks := reference.Blocks()
	example := blocks[slices.IndexFunc(blocks, func(b Block) bool { return b.File == "pay.yaml" })]
	pay, _ := must(catalog.Parse([]byte(example.Text), anyValue))(t).Tool("mercy", "pay")
	text := must(pay.Summary(catalog.Inputs{Arguments: []byte(`{"amount":19.5,"invoice":7,"note":"thanks"}`), User: "u1", Subject: "p1"}))(t)
	if !strings.Contains(reference.Text, "`"+text+"`") {
		t.Errorf("it reads %q", text)
	}
}

func TestEveryGoExampleCompiles(t *testing.T) {
	each(t, "go", func(p Page, b Block) {
		file := filepath.Join(t.TempDir(), "example.go")
		must(file, os.WriteFile(file, []byte(b.Text), 0o600))(t)
		if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", os.DevNull, file).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", p.Path, err, output)
		}
	})
}

var (
	invocation = regexp.MustCompile(`(?m)^countersign ([^#>|\n]*)`)
	shellWord  = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
)

func TestEveryCommandThatIsNotRunParses(t *testing.T) {
	t.Setenv("COUNTERSIGN_TOKEN", "a-token")
	each(t, "sh", func(p Page, b Block) {
		if b.IsRun() {
			return
		}
		for _, found := range invocation.FindAllStringSubmatch(b.Text, -1) {
			if _, err := cli.Parser().Parse(shellWord.FindAllString(found[1], -1)); err != nil {
				t.Errorf("%s: %s: %v", p.Path, found[0], err)
			}
		}
	})
}
