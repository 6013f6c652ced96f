package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// knowledgePages are made up for these tests.
var knowledgePages = []string{
	"医生/王.md", "# 王某某\n\n呼吸科主任医师，擅长哮喘和慢性咳嗽的诊治。",
	"医生/李.md", "# 李医生\n\n李医生是皮肤科医生，擅长湿疹、痣和支气管过敏的诊治。",
	"医生/赵.md", "# 赵医生\n\n赵医生擅长高血压。门诊在３楼。",
	"parking.txt", "Visitors' cars are parked in the east garage. Parking is free for an hour.",
	"staff.md", "# Staff\n\n## Dr. Alpha\n\nTreats allergies in children.\n\n## Dr. Bravo\n\nTreats fractures, and reads X-rays.",
	"handbook.md", strings.Repeat("Every visitor signs the book at the desk. ", 200) + "Umbrellas are lent at the porch.",
	"photo.png", "\xff\xd8",
}

func TestGATE12_RetrievalFindsChineseAndEnglishWithinOneTenant(t *testing.T) {
	t.Parallel()
	s := newSite(t, knowledgeCatalog)
	patient, foreign, ctx := s.patient("patient-1"), s.As(foreignSecret), t.Context()
	knowledgeExpect(t, patient, "parking")
	cliSucceeds(t, nil, cliAt(s.Node, operatorSecret, "documents", "put", knowledgeFolder(t, knowledgePages...))...)
	knowledgePut(t, foreign, "parking.txt", "Park bicycles by the fountain.")

	for question, want := range map[string]string{
		"王医生擅长什么": "哮喘", "请问李医生擅长什么？": "湿疹", "哪位医生看高血压": "赵医生", "痣是什么": "李医生", "3楼": "赵医生", "咳嗽挂哪个科": "呼吸科",
		"Where can I PARK my car?": "east garage", "who treats an allergy": "children", "What does Dr. Bravo treat?": "fractures",
		"ｘ-ray": "fractures", "umbrella for a visitor": "porch", "'); drop table --\x00 & | ! garages": "east garage",
	} {
		passages := harness.Must(knowledgeAsk(t, patient, question))(t).Passages
		if len(passages) == 0 || !strings.Contains(passages[0].Text, want) {
			t.Errorf("%s found %+v, want %s first", question, passages, want)
		}
	}
	for _, question := range []string{"what is it?", "今天天气", "请问是什么呢", "bicycle", "?!"} {
		knowledgeExpect(t, patient, question)
	}
	if p := knowledgeExpect(t, patient, "bravo", "staff.md"); len(p) == 1 && p[0].Heading != "Staff > Dr. Bravo" {
		t.Errorf("the heading is %q", p[0].Heading)
	}
	for _, p := range knowledgeExpect(t, patient, "signing", slices.Repeat([]string{"handbook.md"}, 5)...) {
		if utf8.RuneCountInString(p.Text) > 600 {
			t.Errorf("a passage is too long: %s", p.Text)
		}
	}

	expectSilentOn(t, asText(t, knowledgeExpect(t, foreign, "parking garage 哮喘", "parking.txt")), "garage")
	regExpectSame(t, "the other tenant's documents", len(harness.Must(foreign.Documents(ctx, contracts.Page{}))(t).Items), 1)
	expectProblem(t, foreign.DeleteDocument(ctx, "staff.md"), contracts.CodeForbidden)
	harness.Check(t, foreign.DeleteDocument(ctx, "parking.txt"))
	knowledgeExpect(t, patient, "parking", "parking.txt")

	metrics := getText(t, s.URL+"/metrics")
	expectMentions(t, metrics, `countersign_retrieval_seconds_count{outcome="none"} 6`, `countersign_retrieval_hits_bucket{le="0"} 6`, `{outcome="found"} 16`)
	stored := cliSQL(t, s.config.Database, `select encode(meta || coalesce(content, ''), 'escape') from countersign.events
		union all select d::text from countersign.index_documents d union all select p::text from countersign.index_postings p`)
	expectSilentOn(t, metrics+s.Stderr.String()+strings.Join(stored, ""), "parking", "garag", "staff", "哮喘")
}

func TestGATE12_EachRetrievalIsAuthorisedAndAudited(t *testing.T) {
	t.Parallel()
	s := newSite(t, knowledgeCatalog)
	patient, editor, ctx, trace := s.patient("patient-1"), s.As(operatorSecret), t.Context(), newTraceID()
	harness.Must(editor.PutDocument(ctx, "hours.md", "Open at eight.", contracts.InTrace(trace)))(t)
	harness.Must(knowledgeAsk(t, patient, "when does it open", contracts.InTrace(trace)))(t)
	expectProblem(t, errorOf(knowledgeAsk(t, editor, "open", contracts.InTrace(trace))), contracts.CodeForbidden)
	expectProblem(t, errorOf(knowledgeAsk(t, patient, strings.Repeat("a", 301))), contracts.CodeInvalidArgument)
	harness.Must(editor.Revoke(ctx, contracts.RevocationRequest{User: "patient-1", Tool: "search"}))(t)
	expectProblem(t, errorOf(knowledgeAsk(t, patient, "open", contracts.InTrace(trace))), contracts.CodeForbidden)
	steps := stepsOf(t, s.As(analystSecret), trace)
	regExpectSame(t, "the steps", typesOf(steps), []string{"document.put", "tool.called", "security.denied", "security.denied"})
	expectMentions(t, steps[1].Content, "patient-1", "when does it open", "hours.md", "Open at eight.")

	for _, other := range []contracts.Client{s.As(kioskSecret), s.As(adminSecret), s.User(operatorSecret, contracts.TokenRequest{User: "u"})} {
		for _, err := range []error{
			errorOf(other.PutDocument(ctx, "hours.md", "Closed.")), other.DeleteDocument(ctx, "hours.md"),
			errorOf(other.Documents(ctx, contracts.Page{})), errorOf(other.RebuildIndex(ctx)),
		} {
			expectProblem(t, err, contracts.CodeForbidden)
		}
	}
	for want, d := range map[string][2]string{
		"is empty": {"hours.md", "\uFEFF\r\n"}, "over 256 KiB": {"hours.md", strings.Repeat("a", 256<<10+1)}, "not UTF-8": {"hours.md", "a\x00"},
		"over 2000 passages": {"hours.md", strings.Repeat("# a\n", 2001)}, "control characters": {"a\x1b.md", "a"},
	} {
		expectMentions(t, expectProblem(t, errorOf(editor.PutDocument(ctx, d[0], d[1])), contracts.CodeInvalidArgument).Detail, want)
	}
	bad := knowledgeFolder(t, "a.md", "Open at nine.", "b.txt", "caf\xe9")
	cliFails(t, harness.Launch(t, nil, cliAt(s.Node, operatorSecret, "documents", "put", bad)...), 1, "nothing was put", "b.txt", "not UTF-8")
	knowledgeExpect(t, s.patient("patient-2"), "open", "hours.md")
	regExpectSame(t, "the version of the same text", knowledgePut(t, editor, "hours.md", "\uFEFFOpen at eight.\r\n").Version, 1)
}

func TestGATE12_NoNodeReturnsAnOldDocumentAndTheIndexCanBeRebuilt(t *testing.T) {
	t.Parallel()
	s := newSite(t, knowledgeCatalog)
	other, editor, ctx := s.peer(t), s.As(operatorSecret), t.Context()
	patient := other.patient("patient-1")
	const pages = 7
	together(pages, func(i int) {
		if _, err := []*site{s, other}[i%2].As(operatorSecret).PutDocument(ctx, fmt.Sprint("page ", i), fmt.Sprint("word", i)); err != nil {
			t.Error(err)
		}
	})
	var listed []contracts.Document
	for page, more := (contracts.Page{Limit: 3}), true; more; more = page.Cursor != "" {
		list := harness.Must(other.via(editor).Documents(ctx, page))(t)
		listed, page.Cursor = append(listed, list.Items...), list.NextCursor
	}
	regExpectSame(t, "how many are listed", len(listed), pages)

	var edited atomic.Bool
	together(3, func(role int) {
		for round := 0; role == 0 && round < 10; round++ {
			knowledgePut(t, editor, "price.md", fmt.Sprint("The fee is ", round))
			regExpectSame(t, "the fee", knowledgeExpect(t, patient, "fee", "price.md"), []contracts.Passage{{Document: "price.md", Text: fmt.Sprint("The fee is ", round)}})
		}
		for edited.CompareAndSwap(false, role == 0); !edited.Load(); {
			if role == 1 {
				harness.Must(other.via(editor).RebuildIndex(ctx))(t)
			}
			knowledgeExpect(t, patient, "word3", "page 3")
		}
	})

	// The index is put back to before a deletion, and made to look current.
	cliSQL(t, s.config.Database, "create table kept_documents as table countersign.index_documents")
	cliSQL(t, s.config.Database, "create table kept_postings as table countersign.index_postings")
	cliSucceeds(t, nil, cliAt(s.Node, operatorSecret, "documents", "delete", "price.md")...)
	cliSQL(t, s.config.Database, "insert into countersign.index_documents table kept_documents on conflict do nothing")
	cliSQL(t, s.config.Database, "insert into countersign.index_postings table kept_postings on conflict do nothing")
	knowledgeExpect(t, patient, "fee")
	expectSilentOn(t, cliSucceeds(t, nil, cliAt(other.Node, operatorSecret, "documents", "list")...), "price.md")

	cliSQL(t, s.config.Database, "update countersign.index_postings set term = -term")
	knowledgeExpect(t, patient, "word3")
	cliExpectText(t, cliSucceeds(t, nil, cliAt(s.Node, operatorSecret, "documents", "reindex")...), "documents: 7, passages: 7")
	knowledgeExpect(t, patient, "word3", "page 3")
	regExpectSame(t, "the builds left", cliSQL(t, s.config.Database, "select count(distinct build)::text from countersign.index_postings"), []string{"1"})

	cliSQL(t, s.config.Database, "truncate countersign.index_builds, countersign.index_documents, countersign.index_postings")
	knowledgeExpect(t, patient, "word4 fee", "page 4")
}

func TestGATE12_REG24_TheRegistrationAgentSaysWhatADoctorTreatsFromItsDocuments(t *testing.T) {
	t.Parallel()
	s := regStart(t, "")
	knowledgePut(t, s.As(kioskSecret), "doctors/golf.md", "# Dr. Golf\n\nDr. Golf treats warts.\n\n# 庚医生\n\n庚医生擅长诊治脱发。")
	harness.Check(t, s.As(kioskSecret).DeleteDocument(t.Context(), "doctors/hotel.md"))
	s.each(t, "a question", func(t *testing.T, p *regPatient) {
		turn := p.say(p.in("庚医生擅长什么", "what does Dr. Golf treat?"))
		expectMentions(t, turn.Text, p.in("脱发", "warts"))
		expectMentions(t, asText(t, s.steps(t, turn.TraceID)), "doctors/golf.md", "Answer only from a passage that names that doctor")
		expectMentions(t, p.say(p.in("辛医生擅长什么", "what does Dr. Hotel treat?")).Text, p.in("没有查到", "no information"))
	})
}

func TestGATE12_CommonWordsAreSampledAndStillDecideAmongRareOnes(t *testing.T) {
	t.Parallel()
	s := newSite(t, knowledgeCatalog)
	editor, patient := s.As(operatorSecret), s.patient("patient-1")
	for i := range 16 {
		knowledgePut(t, editor, fmt.Sprint("filler ", i), strings.Repeat("# Note\nThe doctor treats people. 医生擅长\n", 200))
		knowledgePut(t, editor, fmt.Sprint("both ", i), fmt.Sprintf("The doctor treats w%d.", i))
		knowledgePut(t, editor, fmt.Sprint("rare ", i), fmt.Sprintf("The nurse sees w%d.", i))
	}
	knowledgePut(t, editor, "surname", "王某某擅长哮喘")
	for i := range 16 {
		knowledgeExpect(t, patient, fmt.Sprintf("which doctor treats w%d", i), fmt.Sprint("both ", i), fmt.Sprint("rare ", i))
	}
	knowledgeExpect(t, patient, "王医生擅长什么", "surname")
	regExpectSame(t, "passages for common words alone", len(harness.Must(knowledgeAsk(t, patient, "doctor 医生"))(t).Passages), 5)
}

func TestGATE12_AReplacedOrDeletedTextIsDestroyedUnlessItIsHeld(t *testing.T) {
	t.Parallel()
	s := newSite(t, knowledgeCatalog)
	editor, ctx := s.As(operatorSecret), t.Context()
	expectTexts := func(want string) {
		t.Helper()
		regExpectSame(t, "the texts in the log", cliSQL(t, s.config.Database, `
			select (count(content) + (select count(*) from countersign.blobs))::text from countersign.events where type = 'document.put'`), []string{want})
	}
	knowledgePut(t, editor, "other.md", "Kept.")
	knowledgePut(t, editor, "hours.md", strings.Repeat("The wrong file. ", 10_000))
	knowledgePut(t, editor, "hours.md", "Open at eight.")
	expectTexts("2")
	hold := harness.Must(editor.PlaceLegalHold(ctx, contracts.LegalHoldRequest{WholeTenant: true, Reason: "Case 12"}))(t)
	knowledgePut(t, editor, "hours.md", "Open at nine.")
	expectTexts("3")
	harness.Check(t, editor.LiftLegalHold(ctx, hold.HoldID))
	harness.Check(t, editor.DeleteDocument(ctx, "hours.md"))
	expectTexts("1")
	knowledgePut(t, editor, "hours.md", "Open at ten.")
	regExpectSame(t, "documents after a rebuild", harness.Must(editor.RebuildIndex(ctx))(t).Documents, 2)
	expectMentions(t, asText(t, knowledgeExpect(t, s.patient("patient-1"), "open", "hours.md")), "ten")
	harness.Must(s.As(adminSecret).Verify(ctx))(t)
}
