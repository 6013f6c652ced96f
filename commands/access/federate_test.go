package access

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
)

// FuzzClaims holds that claims are refused, or name the user whom any other parser would find in them.
func FuzzClaims(f *testing.F) {
	for _, seed := range []string{
		`{"sub":"u"}`, `{"sub":"u","patient":"p","name":{"b":1,"a":2},"scope":"admin"}`, `{"sub":"u","sub":"v"}`, `{"sub":"u","\u0073ub":"v"}`,
		`{"Sub":"u"}`, `{"sub":null}`, `{"sub":"u","patient":null}`, `{"sub":"\ud800"}`, `{"sub":"u\u0000"}`, `{"sub":"u","name":1e999999999}`, `null`, `[]`, ``,
	} {
		f.Add([]byte(seed))
	}
	client := &catalog.Client{
		Scopes: []catalog.Scope{catalog.ScopeAdmin, catalog.ScopeCommands},
		OIDC:   &catalog.OIDC{UserClaim: "sub", SubjectClaim: "patient", AttributeClaims: []string{"name"}},
	}
	f.Fuzz(func(t *testing.T, signed []byte) {
		p, err := claimedUser(client, signed)
		if errors.Is(err, identity.ErrUnauthenticated) {
			return
		}
		var lax map[string]json.RawMessage
		if err := errors.Join(err, json.Unmarshal(signed, &lax)); err != nil {
			t.Fatal(err)
		}
		if lax["patient"] == nil {
			lax["patient"] = lax["sub"]
		}
		for claim, got := range map[string]string{"sub": p.User, "patient": p.Subject} {
			var want string
			if json.Unmarshal(lax[claim], &want) != nil || got != want || got == "" || problem.Name(claim, got) != nil {
				t.Errorf("%s is %q, want %s", claim, got, lax[claim])
			}
		}
		if len(p.Attributes) > maxAttributes || !slices.Equal(p.Scopes, []catalog.Scope{catalog.ScopeCommands}) {
			t.Errorf("the principal is %+v", p)
		}
	})
}
