package e2e

import (
	"slices"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

func TestToolTryShowsARequestAndJudgesAnAnswerWithoutSending(t *testing.T) {
	t.Parallel()
	downstream := harness.NewDownstream(t)
	coded := []string{"book", "--catalog", harness.File(t, codedCatalog), "--arguments", `{"slotId": "s-1"}`}
	known := slices.Concat(coded, []string{"--attributes", "@" + harness.File(t, "\uFEFF{\"hisId\": \"H7\"}\r\n"), "--user", "parent", "--subject", "child"})
	guarded := func(credential string) []string {
		return []string{"book", "--catalog", harness.File(t, guardedCatalog(credential))}
	}
	for name, c := range map[string]struct {
		args, more []string
		exit       int
		want       []string
	}{
		"a request":        {known, nil, 0, []string{"POST ${DOWNSTREAM}/reg\n", "Countersign-Subject: child\n", "Idempotency-Key: ", `{"patId":"H7","srcId":"s-1"}`}},
		"a refusal":        {known, []string{"--answer", `{"code": 1001, "msg": "Full"}`}, 0, []string{"succeeded        false\nfailed           true\nreason           Full\nThe command is FAILED."}},
		"an unlisted code": {known, []string{"--answer", `{"code": 7}`}, 0, []string{"matches no rule\nThe command is UNKNOWN."}},
		"a broken rule":    {known, []string{"--answer", `{}`, "--status", "502"}, 0, []string{"502", "succeeded        breaks: no such key: code", "UNKNOWN"}},
		"a status call":    {known, []string{"--part", "status", "--answer", `{"code": 0, "data": []}`}, 0, []string{"/query\n", "absent           true", "absentAfter"}},
		"default rules":    {guarded(loginCredential), []string{"--status", "409"}, 0, []string{"after a login", "Authorization: Bearer [redacted]", "default rules", "FAILED"}},
		"a signature":      {guarded(signatureCredential), nil, 0, []string{"X-Signature: [redacted]", "X-Nonce: "}},
		"an echo":          {guarded(`query: {key: "${HIS_KEY}"}`), []string{"--answer", hisKey}, 0, []string{"?v=1&key=[redacted]", `result           "[redacted]"`}},
		"no attributes":    {coded, nil, 1, []string{"call.http.body: no such key: hisId"}},
		"no check":         {known, []string{"--part", "check"}, 1, []string{"book has no check"}},
		"wrong arguments":  {known, []string{"--arguments", `{"slot": 1}`}, 1, []string{"--arguments: slot"}},
		"two tenants":      {[]string{"book", "--catalog", harness.File(t, usualCatalog)}, nil, 1, []string{"choose with --tenant"}},
		"no such tool":     {known, []string{"--tenant", "grace"}, 1, []string{"no such tool; it has find (mercy), book (mercy)"}},
	} {
		try := harness.Launch(t, []string{"DOWNSTREAM=" + downstream.URL, "HIS_KEY=" + hisKey}, slices.Concat([]string{"tool", "try"}, c.args, c.more)...)
		if exit := try.Wait(); exit != c.exit {
			t.Errorf("%s: the exit code is %d", name, exit)
		}
		output := try.Stdout.String() + try.Stderr.String()
		expectMentions(t, output, c.want...)
		expectSilentOn(t, output, "PRIVATE", downstream.URL)
	}
	if sent := downstream.Ledger(""); len(sent) > 0 {
		t.Errorf("it sent %+v", sent)
	}
}
