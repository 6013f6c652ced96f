package e2e

import (
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// rehashSQL makes the chain fit the events again, as anybody who can write to the database could.
const rehashSQL = `
	create function pg_temp.field(b bytea) returns bytea language sql return int4send(coalesce(length(b), 0)) || coalesce(b, '');
	do $$ declare e record; link bytea := ''; begin
		for e in select * from countersign.events order by position loop
			link := sha256(link || int8send(e.position) || sha256(
				uuid_send(e.stream) || uuid_send(e.trace) || uuid_send(e.subject) || coalesce(uuid_send(e.key_id), int8send(0) || int8send(0))
				|| int8send(e.version) || int8send(e.schema) || int8send((extract(epoch from e.at) * 1000000)::bigint)
				|| pg_temp.field(e.type::bytea) || pg_temp.field(e.tenant::bytea) || pg_temp.field(e.meta)
				|| pg_temp.field(coalesce(sha256(e.content), e.content_digest))));
			update countersign.events set hash = link where position = e.position;
		end loop;
	end $$`

// expectFindings requires verify to exit with 1, and to print the fragments.
func expectFindings(t *testing.T, n *harness.Node, args []string, fragments ...string) {
	t.Helper()
	p := harness.Launch(t, nil, cliAt(n, adminSecret, append([]string{"verify"}, args...)...)...)
	gateExpect(t, "the exit code of verify", p.Wait(), 1)
	cliExpectText(t, p.Stdout.String(), fragments...)
	expectSilentOn(t, p.Stdout.String(), "whole")
}

// findings words each as "KIND from-to".
func findings(t *testing.T, admin contracts.Client, checkpoints ...string) (found []string) {
	t.Helper()
	_, err := admin.Verify(t.Context(), checkpoints...)
	if broken, ok := errors.AsType[*contracts.Problem](err); ok && broken.Code == contracts.CodeChainBroken {
		for _, finding := range broken.Verification.Findings {
			found = append(found, fmt.Sprintf("%s %d-%d", finding.Kind, finding.From, finding.To))
		}
		return found
	}
	harness.Check(t, err)
	return nil
}

func TestOPS08_VerifyNamesThePlaceOfEachKindOfTampering(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	admin, patient := httpWatch(t, s).as(adminSecret), s.patient("patient-1")
	var kept []string
	for n := range 3 {
		book(t, patient, slot(n))
		c := harness.Must(admin.Checkpoint(t.Context()))(t)
		gateExpect(t, "the checkpoint's position", c.Position, int64(5+4*n))
		kept = append(kept, c.Text)
	}
	runSQL(t, s.config.Database, "create table intact as table countersign.events; create table intact_keys as table countersign.keys")
	const alter = "update countersign.events set at = at - interval '1 hour' where position = 7;"
	for damage, want := range map[string][]string{
		rehashSQL: nil,
		alter:     {"ALTERED 7-7"},
		"delete from countersign.events where position in (7, 8)": {"REMOVED 7-8"},
		"update countersign.events set position = -position where position in (7, 8);" +
			"update countersign.events set position = 15 + position where position < 0": {"ALTERED 7-7"},
		alter + rehashSQL: {"REWRITTEN 6-9"},
		"update countersign.events set content_digest = sha256(content), content = null where position = 6": {"CONTENT_MISSING 6-6"},
		"delete from countersign.keys where id = (select key_id from intact where position = 2)":            {"CONTENT_MISSING 2-2"},
	} {
		runSQL(t, s.config.Database, damage)
		regExpectSame(t, damage, findings(t, admin, kept...), want)
		runSQL(t, s.config.Database, `delete from countersign.events; insert into countersign.events table intact;
			delete from countersign.keys; insert into countersign.keys table intact_keys`)
	}

	// A node goes on to sign a rehashed chain, so it is the earlier checkpoints that tell.
	runSQL(t, s.config.Database, alter+rehashSQL)
	later := harness.Must(admin.Checkpoint(t.Context()))(t).Text
	regExpectSame(t, "a later checkpoint alone", findings(t, admin, later), nil)
	long := kept[0] + "\n" + kept[1] + "\n" + strings.Repeat(later+"\n", contracts.MaxCheckpoints)
	expectFindings(t, s.Node, []string{harness.File(t, long)}, "REWRITTEN", "from position 6 to 9", "signed up to position 5")

	runSQL(t, s.config.Database, "delete from countersign.events; insert into countersign.events select * from intact where position <= 9")
	expectFindings(t, s.Node, []string{harness.File(t, strings.Join(kept, " "))}, "CUT_OFF", "positions 10 to 13", "signed up to position 9")
	forged := strings.Replace(kept[2], ":13:", ":9:", 1)
	regExpectSame(t, "an edited checkpoint", findings(t, admin, forged), []string{"NOT_SIGNED 9-9"})
	expectProblem(t, errorOf(admin.Verify(t.Context(), kept[0][:100])), contracts.CodeInvalidArgument)
	expectProblem(t, errorOf(s.As(operatorSecret).Checkpoint(t.Context())), contracts.CodeForbidden)
}

func TestOPS08_ANodesOwnLogHoldsCheckpointsThatOutliveARotation(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	book(t, s.patient("patient-1"), slot(1))
	s.Stop()
	log := s.Stderr.String()
	s.Node = s.config.Start(t)
	book(t, s.patient("patient-1"), slot(2))
	cliSucceeds(t, nil, "keyring", "add", "--keyring", s.config.KeyRing)
	harness.Must(s.As(adminSecret).RotateKeyRing(t.Context()))(t)

	verify := func(args ...string) []string {
		return cliAt(s.Node, adminSecret, append([]string{"verify"}, args...)...)
	}
	clean := cliSucceeds(t, nil, verify(harness.File(t, log))...)
	cliExpectText(t, clean, "whole", "signed up to position 5,", "No checkpoint covers positions 6 to 10.")
	for _, saved := range []string{
		"\uFEFF\r\n" + strings.ToUpper(strings.ReplaceAll(log, "\n", "\r\n\r\n")),
		`{"log":` + strconv.Quote(log) + "}",
		"\xff\xfe" + strings.Join(strings.Split(log, ""), "\x00") + "\x00",
	} {
		gateExpect(t, "the outcome", cliSucceeds(t, nil, verify(harness.File(t, saved))...), clean)
	}

	asked := strings.TrimSpace(cliSucceeds(t, nil, cliAt(s.Node, adminSecret, "checkpoint")...))
	cut := strings.LastIndex(asked, ":")
	key := harness.Must(hex.DecodeString(harness.Must(s.As(adminSecret).Checkpoint(t.Context()))(t).PublicKey))(t)
	if !ed25519.Verify(key, []byte(asked[:cut]), harness.Must(hex.DecodeString(asked[cut+1:]))(t)) {
		t.Errorf("the public key does not check %s", asked)
	}
	cliFails(t, harness.Launch(t, nil, verify(harness.File(t, "\n"+asked[:cut]))...), 1, "line 2", "damaged")
	cliFails(t, harness.Launch(t, nil, verify(harness.File(t, "nothing"))...), 1, "holds no checkpoint")
	cliFails(t, harness.Launch(t, nil, verify(harness.File(t, asked), "--since", time.Now().Add(time.Hour).Format(time.RFC3339))...), 1, "--since")
}
