//go:build external

package e2e

import (
	"crypto/md5"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

var shownBlock = regexp.MustCompile("(?s)```text\n(.*?)```")

// awkward is one endpoint of the system that the page describes. It gives the data if it is asked with these fields.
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

func TestExternalConnectingPageConnectsAnAwkwardSystem(t *testing.T) {
	const token = "PRIVATE-token"
	s := planSite(t, usualCatalog)
	s.downstream.On("/login", awkward("account=kiosk&password=PRIVATE-password", "", `{"token": "`+token+`", "ttl": 7200}`))
	s.downstream.On("/sources", awkward("deptName=内科", token, `[{"srcId": "S1", "drName": "王医生"}]`))
	s.downstream.On("/register", awkward("patId=H7&srcId=S1", token, `{"regNo": "R1"}`))
	s.config.Env = append(s.config.Env, "HIS_URL="+s.downstream.URL, "HIS_PASSWORD=PRIVATE-password", "HIS_SIGNING_KEY="+hisKey,
		"KIOSK_SECRET="+kioskSecret, "ADMIN_SECRET="+adminSecret)
	s.Node = s.config.Start(t)

	output := runPage(t, "own-system.md", append(s.config.Env, "COUNTERSIGN_URL="+s.URL, "COUNTERSIGN_TOKEN="+adminSecret)...)
	for _, block := range shownBlock.FindAllStringSubmatch(string(harness.Must(os.ReadFile("../../docs/own-system.md"))(t)), -1) {
		for line := range strings.Lines(strings.ReplaceAll(block[1], "…\n", "")) {
			expectMentions(t, output, line)
		}
	}
	expectSilentOn(t, output, "PRIVATE", "warning")
	s.expectWrites(t, "/register", 1)
	s.expectWrites(t, "", 3)
}
