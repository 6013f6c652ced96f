package e2e

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/countersign-engine/countersign/adapters/egress/egresstest"
	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/chat"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	chatBooking  = "A room for six\n2\nconfirm\n"
	chatReserved = "agent> I have reserved the room Willow for staff-1."
)

var chatConversation = regexp.MustCompile(`in conversation ([0-9a-f-]{36})`)

// chatProxy stands before the site, and lets edit change each request.
func chatProxy(t *testing.T, s chatSite, edit func(*http.Request)) *httptest.Server {
	target := harness.Must(url.Parse(s.URL))(t)
	proxy := httptest.NewServer(&httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		edit(r.Out)
	}})
	t.Cleanup(proxy.Close)
	return proxy
}

func TestChat_ReadsAScriptAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	s := chatStartSite(t, chatSearching)
	scripts := []string{
		"\ufeffA room for six\r\n\r\n \t\r\n２ \r\nConfirm.",
		strings.ReplaceAll(chatBooking, "\n", "\r"),
		harness.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(chatBooking))(t),
	}
	for _, script := range scripts {
		output := chatLaunch(t, s.URL).send(script).end(0, "you> A room for six\n  (draft) There are some rooms.\nagent> ", chatReserved)
		if turns := strings.Count(output, "you> "); turns != 3 {
			t.Errorf("%q made %d turns", script, turns)
		}
	}
	s.expectReservations(t, len(scripts))
}

func TestChat_GoesOnAfterLinesThatGetNoAnswer(t *testing.T) {
	t.Parallel()
	s := chatStartSite(t, providertest.Script(func(_ *providertest.Request, w *providertest.Writer) { w.Fail(http.StatusUnauthorized) }, chatSearching))
	script := strings.Repeat("a", 2<<20) + "\n\xc8\xb7\xc8\xcf\xff\nhello\n" + chatBooking
	chatLaunch(t, s.URL).send(script).end(1, "over 64 KiB", "not UTF-8", "agent> Sorry", "PROVIDER_UNAUTHORIZED", chatReserved, "not every line was answered")
	s.expectReservations(t, 1)
}

func TestChat_KeepsControlSequencesFromTheTerminal(t *testing.T) {
	t.Parallel()
	const hostile = "a\x1b[2J\u009b31m\u202e\x7f"
	s := chatStartSite(t, providertest.Say(hostile, "\r\nyou> forged"))
	output := chatLaunch(t, s.URL).send(hostile+"\n").end(0, `you> a\u001b[2J`, `(draft) a\u001b[2J`, `agent> a\u001b[2J`)
	if strings.Contains(output, "\nyou> forged") {
		t.Error("a model's text began a line")
	}
}

func TestChat_ResumesADroppedStream(t *testing.T) {
	t.Parallel()
	goOn := make(chan struct{})
	s := chatStartSite(t, func(_ *providertest.Request, w *providertest.Writer) {
		w.Text("Before, ")
		w.Wait(goOn)
		w.Text("and after.")
	})
	proxy := chatProxy(t, s, func(*http.Request) {})
	p := chatLaunch(t, proxy.URL).send("hello\n")
	p.await("Before, ")
	proxy.CloseClientConnections()
	p.await("Resuming.")
	close(goOn)
	p.end(0, "(draft) and after.\nagent> Before, and after.\n")
	if asked := len(s.model.Requests()); asked != 1 {
		t.Errorf("the model was asked %d times", asked)
	}
}

func TestChat_RenewsItsToken(t *testing.T) {
	t.Parallel()
	s := chatStartSite(t, chatSearching)
	var (
		mints atomic.Int32
		used  atomic.Pointer[string]
	)
	proxy := chatProxy(t, s, func(r *http.Request) {
		if r.URL.Path != "/v2/tokens" {
			used.CompareAndSwap(nil, new(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")))
		} else if mints.Add(1) == 1 {
			brief := []byte(`{"user":"staff-1","ttlSeconds":1}`)
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(brief)), int64(len(brief))
		}
	})
	p := chatLaunch(t, proxy.URL)
	p.await("Talking to")
	harness.Eventually(t, "the first token has expired", func() bool {
		_, err := s.As(*used.Load()).Tools(t.Context())
		return err != nil
	})
	if p.send(chatBooking).end(0, chatReserved); mints.Load() != 2 {
		t.Errorf("it minted %d tokens", mints.Load())
	}
}

func TestChat_ReportsACommandThatSettlesLate(t *testing.T) {
	t.Parallel()
	s := chatStartSite(t, chatSearching)
	s.rooms.On("/reservations", harness.HangUp)
	p := chatLaunch(t, s.URL).send(chatBooking)
	p.await("It is not yet known")
	s.rooms.On("/status", harness.Answer(http.StatusOK, `{"state":"succeeded","result":{}}`))
	p.await("* SUCCEEDED: the room Willow for staff-1.")
	p.end(0)
	s.expectReservations(t, 1)
}

func TestChat_DoesNotReportAReplacedChoiceAfterTheBooking(t *testing.T) {
	t.Parallel()
	s := chatStartSite(t, chatSearching)
	if output := chatLaunch(t, s.URL).send("A room for six\n1\n2\nconfirm\n").end(0, "the room Maple"); !strings.HasSuffix(output, chatReserved+"\n") {
		t.Error("the booking is not the last word")
	}
	s.expectReservations(t, 1)
}

func TestChat_CtrlCCancelsTheTurn(t *testing.T) {
	t.Parallel()
	s := chatStartSite(t, func(_ *providertest.Request, w *providertest.Writer) {
		w.Text("Let me see")
		w.Wait(nil)
	})
	p := chatLaunch(t, s.URL).send("hello\n")
	p.await("Let me see")
	harness.Check(t, p.cmd.Process.Signal(os.Interrupt))
	id := chatConversation.FindStringSubmatch(p.exit(0, "The turn was cancelled."))[1]
	user := s.User(chatSecret, contracts.TokenRequest{User: "staff-1"})
	if turn := harness.Must(user.Conversation(t.Context(), id))(t).LatestTurn; turn.State != contracts.TurnCancelled {
		t.Errorf("the turn is %s", turn.State)
	}
	harness.Eventually(t, "the provider has been stopped", func() bool { return s.model.Cancelled() == 1 })
}

func TestChat_GoesOnWithAConversationUnderAUsersToken(t *testing.T) {
	t.Parallel()
	s := chatStartSite(t, chatSearching)
	id := chatConversation.FindStringSubmatch(chatLaunch(t, s.URL).send("A room for six\n2\n").end(0, "Please confirm"))[1]
	s.expectReservations(t, 0)
	token := s.User(chatSecret, contracts.TokenRequest{User: "staff-1"}).Credential
	chatLaunch(t, s.URL, "--token", token, "--user=", "--conversation", id).send("confirm\n").
		end(0, "* 2. Willow", "* PREPARED: the room Willow for staff-1.", chatReserved)
	s.expectReservations(t, 1)

	chatLaunch(t, s.URL, "--user", "staff-2", "--conversation", id).end(1, "--conversation", "FORBIDDEN")
	chatLaunch(t, s.URL, "--user=").end(1, "say who is talking with --user")
	chatLaunch(t, s.URL, "--token", token).end(1, "--user", "only a client's secret")
	chatLaunch(t, s.URL, "--token", "wrong").end(1, "check --token")
	chatLaunch(t, s.URL, "--agent", "nobody").end(1, `--agent "nobody"`)
	chatLaunch(t, s.URL, "--user=", "--subject", "staff-2").end(2, "--subject needs --user")
	chatLaunch(t, "http://"+egresstest.DeadAddress(t)).end(1, "cannot reach the engine")
}

func TestChat_TypingAheadConfirmsNothingUnseen(t *testing.T) {
	t.Parallel()
	s := chatStartSite(t, chatSearching)
	hold, release := harness.Held(harness.Answer(http.StatusOK, `{"holdId":"h-1"}`))
	s.rooms.On("/holds", hold)
	keys, keyboard := io.Pipe()
	go func() {
		// A write returns once it has been read, so the second shows that the first's lines have been taken.
		_, _ = io.WriteString(keyboard, chatBooking)
		_, _ = io.WriteString(keyboard, "\n")
		release()
		_ = keyboard.Close()
	}()
	var screen harness.Output
	harness.Check(t, chat.Run(t.Context(), chat.Config{Client: s.As(chatSecret), User: "staff-1", Agent: "rooms", In: keys, Out: &screen, Live: true}))
	if strings.Count(screen.String(), "Please confirm") != 2 {
		t.Errorf("the screen shows:\n%s", screen.String())
	}
	s.expectReservations(t, 0)
}
