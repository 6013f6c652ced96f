package manual

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const root = "../../.."

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func pages(t *testing.T) []Page { return must(Read(root))(t) }

func page(t *testing.T, path string) Page {
	t.Helper()
	all := pages(t)
	at := slices.IndexFunc(all, func(p Page) bool { return p.Path == path })
	if at < 0 {
		t.Fatalf("there is no %s", path)
	}
	return all[at]
}

// source returns all the Go of one package.
func source(t *testing.T, folder string) string {
	var all strings.Builder
	for _, file := range must(filepath.Glob(filepath.Join(root, folder, "*.go")))(t) {
		all.Write(must(os.ReadFile(file))(t))
	}
	return all.String()
}

const sample = "```yaml a.yaml\nkey: 1\n```\n```sh not-run: needs a moon\nfly\n```\n```sh\ncat a.yaml\n```\n```text\none  1\n…\ntwo … end\n```\n"

func TestAScriptSavesFilesAndLeavesOutWhatIsExcused(t *testing.T) {
	if got := (Page{Text: sample}).Script(); got != "cat > a.yaml <<'END_OF_FILE'\nkey: 1\nEND_OF_FILE\ncat a.yaml\n" {
		t.Errorf("the script is %q", got)
	}
}

func TestShownOutputMustBePrintedWholeAndInOrder(t *testing.T) {
	for output, want := range map[string]string{
		"one 1\nnoise\n two and the end": "",
		"two and the end\none 1":         "two … end\n",
		"one 12\ntwo and the end":        "one  1\n",
	} {
		if got, found := (Page{Text: sample}).Unprinted(output); got != want || found != (want != "") {
			t.Errorf("%q lacks %q, want %q", output, got, want)
		}
	}
}
