package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// The usual sizes. A large site has ten times each.
const (
	wideToolCount     = 30
	wideArgumentItems = 20 // of about 100 bytes
	wideCommands      = 100
	wideTurns         = 21
	wideTraceCommands = 25 // of four steps
	wideDocuments     = 20 // of 4 KB
	wideParagraphs    = 50 // of 400 bytes, in the large document
	wideSpoken        = 20 // words, in an input and in an answer
	widePage          = 50
	// wideFew counts revocations, legal holds, commands in doubt, conversations, stored keys, skills and catalogs.
	wideFew = 5
)

const wideCatalog = `
egress: {allow: [127.0.0.1]}
clients:
  - {id: kiosk, tenant: mercy, secret: ` + kioskSecret + `, scopes: [turns, commands], tools: [find, look_up, hold, release, doubt, book%s]}
  - {id: staff, tenant: mercy, secret: ` + adminSecret + `, scopes: [operate, traces, traces.content, admin, documents]}
providers:
  - {name: main, tenant: mercy, kind: openai, url: "${MODEL_URL}", apiKey: "${MODEL_KEY}", models: [small]}
agents:
  - name: desk
    tenant: mercy
    provider: main
    model: small
    instructions: Answer. %s
    tools: [find]
    tasks:
      - name: booking
        search: find
        candidates: {items: result.slots, id: item.slotId, label: item.label}
        prepare: {tool: book, arguments: '{"slotId": item.slotId}'}
tools:
  - {name: find, tenant: mercy, risk: L0, input: {type: object, additionalProperties: true}, call: {http: {url: "${DOWNSTREAM}/find"}}}
  - {name: look_up, tenant: mercy, risk: L0, call: {retrieval: {passages: 3}}}
  - {name: hold, tenant: mercy, risk: L1, input: ` + wideInput + `, call: {http: {url: "${DOWNSTREAM}/hold"}}, undo: {tool: release}}
  - {name: release, tenant: mercy, risk: L1, input: {type: object, additionalProperties: true}, call: {http: {url: "${DOWNSTREAM}/release"}}}
  - {name: doubt, tenant: mercy, risk: L1, input: ` + wideInput + `, call: {http: {url: "${DOWNSTREAM}/doubt"}}}
  - {name: book, tenant: mercy, risk: L2, input: ` + wideInput + `, call: {http: {url: "${DOWNSTREAM}/book"}}}
%s`

const wideInput = `{type: object, required: [slotId], properties: {slotId: {type: string}, ` +
	`items: {type: array, items: {type: object, properties: {code: {type: integer}, note: {type: string, maxLength: 200}}}}}}`

// wideSite is an installation in which every input, and all that is stored, is some times its usual size.
type wideSite struct {
	*harness.Node
	b      *testing.B
	size   int
	config harness.Config

	patient, staff contracts.Client
	browser        consoleUser
	// booked is in a trace of its own, and bigTrace has many commands.
	booked   contracts.Command
	bigTrace string
	// lastTurn is that of the long conversation, and offer is the last list that it read out.
	lastTurn contracts.Turn
	offer    contracts.SemanticResult
}

func newWideSite(b *testing.B, size int) *wideSite {
	w, downstream := &wideSite{b: b, size: size}, harness.NewDownstream(b)
	downstream.On("/doubt", harness.HangUp)
	downstream.On("/find", func(answer http.ResponseWriter, r *http.Request) {
		slots := repeated(5*size, ",", func(i int) string { return fmt.Sprintf(`{"slotId":%q,"label":"Slot %d"}`, rand.Text(), i) })
		harness.Answer(http.StatusOK, `{"slots":[`+slots+`]}`)(answer, r)
	})
	model := providertest.OpenAI(b, w.answerAsModel)
	w.config = harness.NewConfig(b, w.catalog(), "DOWNSTREAM="+downstream.URL, "MODEL_URL="+model.URL, "MODEL_KEY="+sseModelKey)
	w.Node = w.config.Start(b)
	w.patient, w.staff = w.user("patient-1"), w.As(adminSecret)
	w.fillCustody()
	w.fillCommands()
	w.fillConversations()
	w.browser = consoleSignIn(b, w.URL, adminSecret)
	return w
}

func (w *wideSite) answerAsModel(r *providertest.Request, out *providertest.Writer) {
	switch r.Last().Text {
	case "Find":
		out.Call("find", "{}")
	case "Wait":
		out.Text("One moment.")
		out.Wait(nil)
	default:
		out.Text(strings.SplitAfter(w.prose(), " ")...)
	}
}

func (w *wideSite) fillCustody() {
	ctx := w.b.Context()
	for i := range wideFew * w.size {
		w.revocation()
		w.legalHold()
		w.secret()
		harness.Must(w.staff.PublishCatalog(ctx, w.catalog()))(w.b)
		_, _ = w.As(kioskSecret).Trace(ctx, fmt.Sprintf("%032x", i+1), "") // It is refused, which is a security event.
	}
	for i := range wideDocuments * w.size {
		harness.Must(w.staff.PutDocument(ctx, fmt.Sprintf("page-%d.md", i), paragraphs(10)))(w.b)
	}
}

func (w *wideSite) fillCommands() {
	for range wideCommands * w.size {
		w.booked = w.book(w.patient, w.slot())
	}
	w.bigTrace = fmt.Sprintf("%032x", 1<<40)
	for range wideTraceCommands * w.size {
		w.book(w.patient, w.slot(), contracts.InTrace(w.bigTrace))
	}
	for range wideFew * w.size {
		w.prepare("doubt")
	}
	w.booked = w.book(w.patient, w.arguments())
}

func (w *wideSite) fillConversations() {
	for range wideFew * w.size {
		w.lastTurn.ConversationID = w.conversation()
	}
	for range wideTurns * w.size / 3 {
		w.offer = *w.say(contracts.TurnRequest{Text: "Find"}).SemanticResult
		chosen := w.say(contracts.TurnRequest{Interaction: new(firstOf(w.offer))})
		w.lastTurn = w.say(contracts.TurnRequest{Text: "Confirm", Seen: &contracts.Seen{Digest: chosen.Commands[0].Digest}})
	}
	if commands := w.lastTurn.Commands; len(commands) == 0 || commands[0].State != contracts.StateSucceeded {
		w.b.Fatalf("the last turn booked nothing: %+v", w.lastTurn)
	}
}

func firstOf(offer contracts.SemanticResult) contracts.Interaction {
	return contracts.Interaction{ResultRef: offer.ResultRef, ResultVersion: offer.ResultVersion, CandidateID: offer.Candidates[0].CandidateID}
}

// say adds a turn to the long conversation.
func (w *wideSite) say(input contracts.TurnRequest) contracts.Turn {
	var reply contracts.Reply
	for frame, err := range w.patient.StartTurn(w.b.Context(), w.lastTurn.ConversationID, rand.Text(), input) {
		harness.Check(w.b, reply.Add(harness.Must(frame, err)(w.b)))
	}
	return harness.Must(w.patient.Turn(w.b.Context(), reply.Started.TurnID))(w.b)
}

func (w *wideSite) user(name string) contracts.Client {
	return w.User(kioskSecret, contracts.TokenRequest{User: name, DeviceID: "at-" + name})
}

func (w *wideSite) conversation() string {
	return harness.Must(w.patient.OpenConversation(w.b.Context(), "desk"))(w.b).ConversationID
}

func (w *wideSite) prepare(tool string) contracts.Command {
	return harness.Must(w.patient.Prepare(w.b.Context(), rand.Text(), request(tool, w.arguments())))(w.b)
}

func (w *wideSite) book(user contracts.Client, arguments string, options ...contracts.Option) contracts.Command {
	c := harness.Must(user.Prepare(w.b.Context(), rand.Text(), request("book", arguments), options...))(w.b)
	return harness.Must(user.Confirm(w.b.Context(), c.CommandID, rand.Text(), contracts.ConfirmRequest{Digest: c.Digest}))(w.b)
}

// subject is somebody new, who has booked a few times.
func (w *wideSite) subject() string {
	name := rand.Text()
	for user, i := w.user(name), 0; i < wideFew*w.size; i++ {
		w.book(user, w.slot())
	}
	return name
}

func (w *wideSite) revocation() string {
	return harness.Must(w.staff.Revoke(w.b.Context(), contracts.RevocationRequest{User: rand.Text()}))(w.b).RevocationID
}

func (w *wideSite) legalHold() string {
	return harness.Must(w.staff.PlaceLegalHold(w.b.Context(), contracts.LegalHoldRequest{Subject: rand.Text(), Reason: w.prose()}))(w.b).HoldID
}

func (w *wideSite) secret() string {
	return harness.Must(w.staff.SetSecret(w.b.Context(), "key-"+strings.ToLower(rand.Text()), contracts.SecretRequest{Value: rand.Text()}))(w.b).Name
}

func (w *wideSite) document() string {
	return harness.Must(w.staff.PutDocument(w.b.Context(), rand.Text()+".md", w.text()))(w.b).Name
}

// unseenVersion is a catalog that the node has not yet shown, after another such.
func (w *wideSite) unseenVersion() string {
	harness.Must(w.staff.PublishCatalog(w.b.Context(), w.catalog()))(w.b)
	return fmt.Sprint(harness.Must(w.staff.PublishCatalog(w.b.Context(), w.catalog()))(w.b).Version)
}

// The inputs below differ each time, so that none is answered as a repeat.

func (w *wideSite) catalog() string {
	count := wideToolCount * w.size
	return fmt.Sprintf(wideCatalog, repeated(count, "", func(i int) string { return fmt.Sprintf(", tool_%d", i) }), rand.Text(),
		repeated(count, "", func(i int) string {
			return fmt.Sprintf(`  - {name: tool_%d, tenant: mercy, risk: L2, description: Change record %[1]d, input: %s, summary: '"Change %[1]d of " + args.slotId',`+
				` call: {http: {url: "${DOWNSTREAM}/%[1]d"}}}`+"\n", i, wideInput)
		}))
}

func (w *wideSite) slot() string { return `{"slotId":"` + rand.Text() + `"}` }

func (w *wideSite) arguments() string {
	items := repeated(wideArgumentItems*w.size, ",", func(i int) string { return fmt.Sprintf(`{"code":%d,"note":%q}`, i, words(13)) })
	return `{"slotId":"` + rand.Text() + `","items":[` + items + `]}`
}

func (w *wideSite) prose() string { return words(wideSpoken * w.size) }

func (w *wideSite) text() string { return paragraphs(wideParagraphs * w.size) }

func (w *wideSite) skills() map[string]string {
	files := map[string]string{}
	for i := range wideFew * w.size {
		files[fmt.Sprintf("mercy/skill-%d.md", i)] = paragraphs(5)
	}
	return files
}

// folder writes files, and returns the path of their folder.
func (w *wideSite) folder(files map[string]string) string {
	root := w.b.TempDir()
	for name, text := range files {
		harness.Check(w.b, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		harness.Check(w.b, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	return root
}

func (w *wideSite) json(value any) string { return string(harness.Must(json.Marshal(value))(w.b)) }

func repeated(count int, separator string, item func(int) string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

// words come from a vocabulary of a thousand.
func words(count int) string {
	return repeated(count, " ", func(int) string { return "war" + strings.ToLower(rand.Text()[:2]) })
}

func paragraphs(count int) string {
	return repeated(count, "\n\n", func(int) string { return words(66) + "." })
}
