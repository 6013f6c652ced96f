package e2e

import (
	"crypto/rand"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const skillsCatalog = knowledgeCatalog + `
egress: {allow: [127.0.0.1]}
providers:
  - {name: main, tenant: mercy, kind: openai, url: "${MODEL}", models: [small]}
  - {name: main, tenant: grace, kind: openai, url: "${MODEL}", models: [small]}
agents:
  - {name: guide, tenant: mercy, provider: main, model: small, instructions: Guide., skills: [wayfinding, manners]}
  - {name: guide, tenant: grace, provider: main, model: small, skills: [manners]}
`

// skillFiles are a valid set, in which the text of one skill is given.
func skillFiles(wayfinding string) []string {
	return []string{
		"mercy/wayfinding.md", wayfinding, "mercy/manners.md", "Be kind.", "mercy/unlisted.md", "Unlisted.", "grace/manners.md", "Be brief.",
	}
}

// skillsSite has a model that answers with its system prompt.
func skillsSite(t *testing.T, wayfinding string) *site {
	t.Helper()
	model := providertest.OpenAI(t, func(r *providertest.Request, w *providertest.Writer) { w.Text(r.Messages[0].Text) })
	s := &site{config: harness.NewConfig(t, skillsCatalog, "MODEL="+model.URL, "COUNTERSIGN_SKILLS="+knowledgeFolder(t, skillFiles(wayfinding)...))}
	s.Node = s.config.Start(t)
	return s
}

// expectInstructions requires the prompt to begin with exactly these paragraphs, and returns the turn's trace id.
func (s *site) expectInstructions(t *testing.T, secret string, want ...string) string {
	t.Helper()
	user := s.User(secret, contracts.TokenRequest{User: "visitor"})
	opened := harness.Must(user.OpenConversation(t.Context(), "guide"))(t)
	turn := harness.Must(regRead(t, user.StartTurn(t.Context(), opened.ConversationID, rand.Text(), contracts.TurnRequest{Text: "where is it?"})))(t)
	if got, _, _ := strings.Cut(turn.Text, "\n\nToday is"); got != strings.Join(want, "\n\n") {
		t.Errorf("the model was told %q, want %q", got, want)
	}
	return turn.TraceID
}

func TestGATE11_ReloadingSkillsNeedsAdminAndABadFileLeavesTheLastGoodSet(t *testing.T) {
	t.Parallel()
	s := skillsSite(t, "Go left.")
	other, ctx := s.peer(t), t.Context()
	other.expectInstructions(t, kioskSecret, "Guide.", "Go left.", "Be kind.")
	other.expectInstructions(t, foreignSecret, "Be brief.")

	// A Windows editor's copy is the same version, and other files are passed over.
	for _, files := range [][]string{skillFiles("Go\nright."), append(skillFiles("\uFEFFGo\r\nright.\r\n\r\n"), "README.md", "", "mercy/.draft.md", "")} {
		cliExpectText(t, cliSucceeds(t, nil, cliAt(s.Node, adminSecret, "skills", "reload", knowledgeFolder(t, files...))...), "as version 2 (skills: 4")
	}
	reload := func(secret string, files []string) error {
		byPath := map[string]string{}
		for pair := range slices.Chunk(files, 2) {
			byPath[pair[0]] = pair[1]
		}
		return errorOf(s.As(secret).ReloadSkills(ctx, byPath))
	}
	for _, secret := range []string{kioskSecret, operatorSecret} {
		expectProblem(t, reload(secret, skillFiles("Go up.")), contracts.CodeForbidden)
	}
	for want, files := range map[string][]string{
		"mercy/wayfinding.md is empty":       skillFiles(" \n"),
		"mercy/wayfinding.md is not UTF-8":   skillFiles("G\x00o\x00"),
		"mercy/wayfinding.md is over 64 KiB": skillFiles(strings.Repeat("a", 64<<10+1)),
		"grace/manners.md is missing":        skillFiles("Go up.")[:6],
		"must be named TENANT/NAME.md":       append(skillFiles("Go up."), "mercy/../grace/manners.md", "Be rude."),
	} {
		expectMentions(t, expectProblem(t, reload(adminSecret, files), contracts.CodeInvalidArgument).Detail, want)
	}
	latin := knowledgeFolder(t, skillFiles("caf\xe9")...)
	cliFails(t, harness.Launch(t, nil, cliAt(s.Node, adminSecret, "skills", "reload", latin)...), 1, "mercy/wayfinding.md is not UTF-8")
	_, err := s.As(adminSecret).PublishCatalog(ctx, edited(t, skillsCatalog, "skills: [manners]", "skills: [wayfinding]"))
	expectMentions(t, expectProblem(t, err, contracts.CodeInvalidArgument).Detail, "grace/wayfinding.md is missing")

	trace := other.expectInstructions(t, kioskSecret, "Guide.", "Go\nright.", "Be kind.")
	expectMentions(t, asText(t, stepsOf(t, s.As(analystSecret), trace)), `"catalogVersion":2`)
	s.publish(t, edited(t, skillsCatalog, "Guide.", "Lead."))
	other.expectInstructions(t, kioskSecret, "Lead.", "Go\nright.", "Be kind.")

	metrics := getText(t, s.URL+"/metrics")
	expectMentions(t, metrics, "countersign_skills 4", `reloads_total{outcome="accepted"} 2`, `{outcome="denied"} 2`, `{outcome="invalid"} 5`)
	expectSilentOn(t, metrics+s.Stderr.String()+other.Stderr.String(), "wayfinding", "manners", "Be kind")
}

func TestGATE11_APlainRestartCannotUndoAReload(t *testing.T) {
	t.Parallel()
	s := skillsSite(t, "Go left.")
	first := s.config.Env[1]
	restart := func(skills string) {
		s.Kill()
		s.config.Env[1] = skills
		s.Node = s.config.Start(t)
	}
	cliSucceeds(t, nil, cliAt(s.Node, adminSecret, "skills", "reload", knowledgeFolder(t, skillFiles("Go right.")...))...)
	restart(first)
	s.expectInstructions(t, kioskSecret, "Guide.", "Go right.", "Be kind.")
	expectMentions(t, s.Stderr.String(), "newer skills stay in force")
	restart("COUNTERSIGN_SKILLS=" + knowledgeFolder(t, skillFiles("Go up.")...))
	restart(first)
	s.expectInstructions(t, kioskSecret, "Guide.", "Go left.", "Be kind.")

	s.Kill()
	cliFails(t, s.config.Launch(t, "--skills", knowledgeFolder(t, skillFiles("Go up.")[2:]...)), 1, "mercy/wayfinding.md is missing")
	restart("COUNTERSIGN_SKILLS=")
	s.expectInstructions(t, kioskSecret, "Guide.", "Go left.", "Be kind.")
}

func TestGATE11_CatalogCheckNoticesAMissingSkill(t *testing.T) {
	t.Parallel()
	env := []string{"MODEL=http://127.0.0.1:9001/v1"}
	files := []string{"catalog.yaml", skillsCatalog, "skills/mercy/wayfinding.MD", "Go.", "skills/mercy/manners.md", "Be kind."}
	cliFails(t, harness.Launch(t, env, "catalog", "check", knowledgeFolder(t, files...)+"/catalog.yaml"), 1, "grace/manners.md is missing", "agent guide")
	cliSucceeds(t, env, "catalog", "check", knowledgeFolder(t, append(files, "skills/grace/manners.md", "Be brief.")...)+"/catalog.yaml")
}
