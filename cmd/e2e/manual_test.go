//go:build external

package e2e

import (
	"crypto/md5"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/countersign-engine/countersign/adapters/flow/flowtest"
	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestExternalManual_ThePagesThatUseTheDemo(t *testing.T) {
	t.Parallel()
	demo := harness.Launch(t, nil, "demo", "--json", "--listen", "127.0.0.1:0")
	harness.Eventually(t, "the demo is ready", func() bool { return strings.HasSuffix(demo.Stdout.String(), "\n") })
	var ready struct{ URL, ClientSecret, HospitalURL string }
	harness.Check(t, json.Unmarshal([]byte(demo.Stdout.String()), &ready))
	reader := newManualReader(t, "COUNTERSIGN_URL="+ready.URL, "COUNTERSIGN_TOKEN="+ready.ClientSecret)

	reader.follow(t, "quick-start.md")
	if ledger := getText(t, ready.HospitalURL+"/ledger"); strings.Count(ledger, `"book"`) != 2 {
		t.Errorf("one booking by hand and one in words gave the ledger %s", ledger)
	}
	reader.follow(t, "terminal-recovery.md")
	reader.follow(t, "traces.md")
	reader.follow(t, "mcp.md")
	reader.follow(t, "reference/tools.md")
}

func TestExternalManual_ASystemOfYourOwnAndAnAgentOverIt(t *testing.T) {
	t.Parallel()
	model := providertest.OpenAI(t, func(r *providertest.Request, w *providertest.Writer) {
		if r.Offers("find_rooms") {
			chatSearching(r, w)
		} else {
			probeGoodModel(r, w)
		}
	})
	reader := newManualReader(t, "COUNTERSIGN_DATABASE="+pgtest.Database(t), "MODEL_URL="+model.URL, "MODEL_KEY=a-key", "MODEL=small")
	for _, output := range []string{reader.follow(t, "own-system.md"), reader.follow(t, "agents.md")} {
		if strings.Count(output, "\nreserved ") != 1 {
			t.Errorf("the system was not asked exactly once:\n%s", output)
		}
	}
}

// awkward is one endpoint of the system that his.yaml describes. It gives the data if it is asked with these fields.
func awkward(fields, token, data string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		sign := r.FormValue("sign")
		delete(r.Form, "sign")
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(r.Form)) {
			pairs = append(pairs, name+"="+r.Form.Get(name))
		}
		signed := strings.Join(pairs, "&")
		asked, _ := simplifiedchinese.GBK.NewDecoder().String(signed)
		w.Header().Set("Content-Type", "text/plain")
		switch out := simplifiedchinese.GBK.NewEncoder().Writer(w); {
		case r.Header.Get("X-Token") != token:
			fmt.Fprint(out, `{"code": 401, "msg": "请登录"}`)
		case sign != fmt.Sprintf("%x", md5.Sum([]byte(signed+hisKey))) || asked != fields:
			fmt.Fprint(out, `{"code": 1002, "msg": "参数错误"}`)
		default:
			fmt.Fprintf(out, `{"code": 0, "data": %s}`, data)
		}
	}
}

func TestExternalManual_TheAwkwardCatalogBooks(t *testing.T) {
	t.Parallel()
	const token = "PRIVATE-token"
	s := planSite(t, docFile(t, "his.yaml"))
	s.downstream.On("/login", awkward("account=kiosk&password=PRIVATE-password", "", `{"token": "`+token+`", "ttl": 7200}`))
	s.downstream.On("/sources", awkward("deptName=内科", token, `[{"srcId": "S1", "drName": "王医生"}]`))
	s.downstream.On("/register", awkward("patId=H7&srcId=S1", token, `{"regNo": "R1"}`))
	s.config.Env = []string{"HIS_URL=" + s.downstream.URL, "HIS_PASSWORD=PRIVATE-password", "HIS_SIGNING_KEY=" + hisKey, "KIOSK_SECRET=" + kioskSecret}
	patient := s.config.Start(t).User(kioskSecret, contracts.TokenRequest{User: "patient-1", Attributes: []byte(`{"hisId":"H7"}`)})

	found := harness.Must(patient.Call(t.Context(), "find_slots", contracts.CallRequest{Arguments: []byte(`{"department":"内科"}`)}))(t)
	expectMentions(t, string(found.Result), `{"doctor":"王医生","slotId":"S1"}`)
	expectMentions(t, string(book(t, patient, `{"slotId":"S1"}`).Result), `{"regNo":"R1"}`)
	s.expectWrites(t, "/register", 1)
	s.expectWrites(t, "", 3)
}

func TestExternalManual_AnExpenseClaimIsApproved(t *testing.T) {
	t.Parallel()
	records, engine := harness.NewDownstream(t), flowtest.New(t)
	engine.Deploy("expenseApproval", "", "Manager")
	records.On("/expenses", harness.Answer(http.StatusOK, docFile(t, "expense.json")))
	newManualReader(t, "COUNTERSIGN_DATABASE="+pgtest.Database(t), "FLOWABLE_URL="+engine.URL, "FLOWABLE_PASSWORD="+flowtest.Password,
		"ERP_URL="+records.URL, "PORTAL_SECRET="+kioskSecret).follow(t, "workflows.md")
	if found := engine.Processes("expense:E-17"); len(found) != 1 || !found[0].Ended || len(found[0].Comments) != 1 {
		t.Errorf("the engine has %+v", found)
	}
}

func TestExternalManual_TheOperationsPages(t *testing.T) {
	t.Parallel()
	s := newSite(t, edited(t, usualCatalog, "scopes: [admin]", "scopes: [admin, operate]"))
	s.downstream.On("/book", harness.HangUp)
	doubted := book(t, s.patient("patient-1"), slot(1))
	reader := newManualReader(t, "COUNTERSIGN_URL="+s.URL, "COUNTERSIGN_TOKEN="+adminSecret, "COUNTERSIGN_DATA="+s.config.Data,
		"COUNTERSIGN_DATABASE="+s.config.Database, "COUNTERSIGN_KEYRING="+s.config.KeyRing,
		"COMMAND_ID="+doubted.CommandID, "NEW_DATABASE="+pgtest.Database(t), "MODEL_KEY=a-key")

	expectMentions(t, reader.follow(t, "operations.md"), doubted.CommandID, "UNKNOWN", "FAILED")
	reader.follow(t, "operations/backup.md")
	expectMentions(t, reader.follow(t, "operations/keys-and-erasure.md"), "main-key", "Case 17")
	reader.follow(t, "operations/monitoring.md")
}

func TestExternalSYS09_OpensslAndCurlSignARequestAsTheManualSays(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysSigningCatalog(t), sysSigningEnv...)
	output := newManualReader(t, "COUNTERSIGN_URL="+s.URL, "APP_SIGNING_SECRET="+sysSigningKey).follow(t, "reference/api.md")
	var token contracts.Token
	harness.Check(t, json.Unmarshal([]byte(output), &token))
	sysDone(t, s.As(token.Token), "book", sysBooking("s-1"))
}
