package access

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A credential is a kind of text that stands for a principal.
type credential struct {
	issue func(*identity.Principal) (string, error)
	open  func(string) (*identity.Principal, error)
}

func credentials(g *Gate, inForce *catalog.Catalog) []credential {
	expires := time.Now().Add(24 * time.Hour)
	kinds := []credential{{
		issue: func(p *identity.Principal) (string, error) { return g.sign(p, expires) },
		open: func(text string) (*identity.Principal, error) {
			verified, err := g.verify(inForce, text)
			return verified.principal, err
		},
	}}
	for _, use := range []Use{ToWatch, ToCallBack} {
		kinds = append(kinds, credential{
			issue: func(p *identity.Principal) (string, error) { return g.Issue(use, Pass{Principal: p, Expires: expires}) },
			open: func(text string) (*identity.Principal, error) {
				pass, err := g.Redeem(use, text)
				return pass.Principal, err
			},
		})
	}
	return kinds
}

// edit replaces some bytes, counted from the end, where a signature is.
func edit(text string, back, cut uint16, paste string) string {
	from := max(0, len(text)-int(back))
	return text[:from] + paste + text[min(len(text), from+int(cut)):]
}

// The keys differ from run to run, so an input is an edit to a credential, and not a credential.
func FuzzTokensAndPasses(f *testing.F) {
	for _, name := range []string{"u", "用户\"\\"} {
		for _, paste := range []string{"", "A", "B", "R", "h", "x", "=", ".", "\n"} {
			f.Add(name, uint16(0), uint16(0), paste)
			f.Add(name+"1", uint16(1), uint16(1), paste)
		}
	}
	f.Add("u", uint16(9999), uint16(9999), "eyJhbGciOiJub25lIn0.e30.")
	f.Add("u", uint16(9999), uint16(len(ToWatch)), string(ToCallBack))
	store := must(eventstore.Open(f.Context(), eventstore.Config{URL: pgtest.Database(f), KeyRing: filepath.Join(f.TempDir(), "ring.json")}))
	f.Cleanup(store.Close)
	inForce := must(catalog.Parse([]byte("clients: [{id: kiosk, tenant: mercy, secret: a-secret-for-tests, scopes: [commands]}]"), nil))
	client, _ := inForce.Client("mercy", "kiosk")
	g := &Gate{journal: &journal.Journal{Store: store}}
	kinds := credentials(g, inForce)

	f.Fuzz(func(t *testing.T, name string, back, cut uint16, paste string) {
		if !utf8.ValidString(name) {
			return
		}
		want := service(client)
		want.Person, want.Device = identity.Person{User: name, Subject: name + "'s child"}, name
		want.Visit, want.Attributes, want.Issued = uuid.New(), []byte(`{"ward":7}`), time.UnixMicro(1e15)
		want = g.user(*want)
		for i, kind := range kinds {
			text := must(kind.issue(want))
			got := must(kind.open(text))
			if got.Issued.Equal(want.Issued) {
				got.Issued = want.Issued
			}
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("%+v came back as %+v", want, got)
			}
			// Base64 passes over line ends.
			edited := edit(text, back, cut, paste)
			same := strings.NewReplacer("\r", "", "\n", "").Replace(edited) == text
			for j, opener := range kinds {
				if _, err := opener.open(edited); !errors.Is(err, identity.ErrUnauthenticated) && (i != j || !same) {
					t.Fatalf("%q was issued, and kind %d meets %q with %v", text, j, edited, err)
				}
			}
		}
	})
}
