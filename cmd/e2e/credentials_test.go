package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// Every secret here holds PRIVATE, which nothing that the engine shows or keeps may.
const hisKey = "PRIVATE+his/key&1"

func guardedCatalog(credential string) string {
	return clientsOf("find, book") + `tools:
  - {name: find, tenant: mercy, risk: L0, call: {http: {url: "${DOWNSTREAM}/find", credential: his}}}
  - name: book
    tenant: mercy
    risk: L2
    input: {type: object, properties: {slotId: {type: string}}}
    call: {http: {url: "${DOWNSTREAM}/book?v=1", credential: his}}
    status: {http: {url: "${DOWNSTREAM}/status/{commandId}", credential: his}, every: 100ms}
credentials:
  - name: his
    tenant: mercy
    ` + credential
}

func newGuardedSite(t *testing.T, credential string, env ...string) *site {
	t.Helper()
	s := planSite(t, guardedCatalog(credential))
	s.config.Env = append(append(s.config.Env, "HIS_KEY="+hisKey), env...)
	s.Node = s.config.Start(t)
	return s
}

// guard makes the tools answer 401 unless admits holds. Either way they echo all that they were sent.
func (s *site) guard(admits func(r *http.Request, body []byte) bool) {
	for _, path := range []string{"/find", "/book"} {
		s.downstream.On(path, func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); !admits(r, body) {
				w.WriteHeader(http.StatusUnauthorized)
			}
			_ = json.NewEncoder(w).Encode([]string{r.URL.String(), fmt.Sprint(r.Header)})
		})
	}
}

// expectAdmitted makes a read and a write, and looks for secrets in all that they leave behind.
func (s *site) expectAdmitted(t *testing.T) {
	t.Helper()
	patient := s.patient("patient-1")
	read, done := harness.Must(callTool(t, patient, "find", ""))(t), bookSlot(t, patient, "s-1")
	expectState(t, done, contracts.StateSucceeded)
	traces := s.traceText(t, analystSecret, read.TraceID) + s.traceText(t, analystSecret, done.TraceID)
	expectSilentOn(t, string(read.Result)+string(done.Result)+traces+s.Stderr.String(), "PRIVATE")
}

func TestSYS02_ASecretHeader(t *testing.T) {
	t.Parallel()
	const credential = `headers: {X-Api-Key: "${HIS_KEY}"}` + "\n    " + `query: {key: "${HIS_KEY}"}`
	s := newGuardedSite(t, credential, "NEW_KEY=PRIVATE-new-key")
	s.guard(func(r *http.Request, _ []byte) bool {
		return r.Header.Get("X-Api-Key") == hisKey && r.URL.Query().Get("key") == hisKey
	})
	s.expectAdmitted(t)

	t.Run("a literal is refused", func(t *testing.T) {
		_, err := s.As(adminSecret).PublishCatalog(t.Context(), guardedCatalog("headers: {X-Api-Key: PRIVATE-literal}"))
		detail := expectProblem(t, err, contracts.CodeInvalidArgument).Detail
		expectMentions(t, detail, "must be ${NAME}")
		expectSilentOn(t, detail, "PRIVATE")
	})
	t.Run("rotating it voids no prepared command", func(t *testing.T) {
		patient := s.patient("patient-1")
		prepared := prepare(t, patient, "book", `{"slotId": "s-2"}`)
		s.guard(func(r *http.Request, _ []byte) bool { return r.Header.Get("Authorization") == "Bearer PRIVATE-new-key" })
		harness.Must(s.As(adminSecret).PublishCatalog(t.Context(), guardedCatalog(`headers: {Authorization: "Bearer ${NEW_KEY}"}`)))(t)
		expectState(t, confirm(t, patient, prepared), contracts.StateSucceeded)
	})
}

const loginCredential = `secrets: {password: "${HIS_KEY}"}
    login:
      http: {url: "${DOWNSTREAM}/login", format: form, body: '{"user": "engine", "password": secrets.password}'}
      token: response.body.access_token
      expiresIn: response.body.expires_in`

// issuer gives out tokens of the given life, and honours each until then or until it is revoked.
type issuer struct {
	life   time.Duration
	issued atomic.Int32
	ends   sync.Map
}

func newLoginSite(t *testing.T, life time.Duration) (*site, *issuer) {
	s, i := newGuardedSite(t, loginCredential), &issuer{life: life}
	s.downstream.On("/login", i.login)
	s.guard(func(r *http.Request, _ []byte) bool { return i.honours(r.Header.Get("Authorization")) })
	return s, i
}

func (i *issuer) login(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("password") != hisKey {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	token := fmt.Sprintf("PRIVATE-token-%d", i.issued.Add(1))
	i.ends.Store("Bearer "+token, time.Now().Add(i.life))
	fmt.Fprintf(w, `{"access_token": %q, "expires_in": %v}`, token, i.life.Seconds())
}

func (i *issuer) honours(authorization string) bool {
	end, known := i.ends.Load(authorization)
	return known && time.Now().Before(end.(time.Time))
}

func TestSYS02_ALoginTokenIsKeptAndAWriteIsNeverResent(t *testing.T) {
	t.Parallel()
	s, tokens := newLoginSite(t, time.Hour)
	patient := s.patient("patient-1")
	s.expectAdmitted(t)
	s.expectWrites(t, "/login", 1)

	tokens.ends.Clear()
	refused := bookSlot(t, patient, "s-2")
	expectState(t, refused, contracts.StateFailed)
	expectSilentOn(t, s.traceText(t, analystSecret, refused.TraceID), "PRIVATE")
	s.expectWrites(t, "/book", 2)
	s.expectWrites(t, "/login", 1)
	expectState(t, bookSlot(t, patient, "s-2"), contracts.StateSucceeded)
	s.expectWrites(t, "/login", 2)

	tokens.ends.Clear()
	harness.Must(callTool(t, patient, "find", ""))(t)
	s.expectWrites(t, "/find", 3)
	s.expectWrites(t, "/login", 3)
}

func TestSYS02_ALoginTokenIsRenewedBeforeSending(t *testing.T) {
	t.Parallel()
	s, tokens := newLoginSite(t, 6*time.Second)
	s.expectAdmitted(t)
	last := s.downstream.Ledger("/book")[0].Header.Get("Authorization")
	harness.Eventually(t, "the token has expired", func() bool { return !tokens.honours(last) })
	expectState(t, bookSlot(t, s.patient("patient-1"), "s-2"), contracts.StateSucceeded)
	s.expectWrites(t, "/book", 2)
}

func TestSYS02_AFailedLoginMeansNotSent(t *testing.T) {
	t.Parallel()
	s := newGuardedSite(t, loginCredential)
	for fault, login := range map[string]http.HandlerFunc{
		"login: status 403":        harness.Answer(http.StatusForbidden, `{"wrong": "`+hisKey+`"}`),
		"login.token: no such key": harness.Answer(http.StatusOK, `{"token": "PRIVATE-token"}`),
	} {
		s.downstream.On("/login", login)
		failed := bookSlot(t, s.patient("patient-1"), "s-1")
		expectState(t, failed, contracts.StateFailed)
		trace := s.traceText(t, analystSecret, failed.TraceID)
		expectMentions(t, trace, "TOOL_UNREACHABLE", `"delivery":"not_sent"`, "login_failed", fault)
		expectSilentOn(t, trace+s.Stderr.String(), "PRIVATE")
	}
	s.expectWrites(t, "/book", 0)
}

const signatureCredential = `secrets: {key: "${HIS_KEY}"}
    signature:
      headers:
        X-Time: int(now)
        X-Nonce: nonce
        X-Signature: >-
          base64(hmacSha256(secrets.key,
          [request.method, request.path, request.query, string(int(now)), nonce, hex(sha256(request.body))].join("\n")))`

func TestSYS02_ARequestSignature(t *testing.T) {
	t.Parallel()
	s := newGuardedSite(t, signatureCredential)
	var nonces sync.Map
	s.guard(func(r *http.Request, body []byte) bool {
		mac := hmac.New(sha256.New, []byte(hisKey))
		fmt.Fprintf(mac, "%s\n%s\n%s\n%s\n%s\n%x", r.Method, r.URL.Path, r.URL.RawQuery, r.Header.Get("X-Time"), r.Header.Get("X-Nonce"), sha256.Sum256(body))
		seconds, _ := strconv.ParseInt(r.Header.Get("X-Time"), 10, 64)
		_, replayed := nonces.LoadOrStore(r.Header.Get("X-Nonce"), true)
		fresh := time.Since(time.Unix(seconds, 0)).Abs() < 5*time.Minute
		return fresh && !replayed && r.Header.Get("X-Signature") == base64.StdEncoding.EncodeToString(mac.Sum(nil))
	})
	s.expectAdmitted(t)

	t.Run("one that cannot be made fails the write unsent", func(t *testing.T) {
		broken := strings.Replace(signatureCredential, "request.path", `request.headers["x-missing"]`, 1)
		harness.Must(s.As(adminSecret).PublishCatalog(t.Context(), guardedCatalog(broken)))(t)
		failed := bookSlot(t, s.patient("patient-1"), "s-2")
		if expectState(t, failed, contracts.StateFailed); failed.Error.Code != "REQUEST_NOT_BUILT" {
			t.Errorf("the error is %+v", failed.Error)
		}
		s.expectWrites(t, "/book", 1)
	})
}

func TestSYS10_AStockLibraryVerifiesASignedCall(t *testing.T) {
	t.Parallel()
	secret := "whsec_PRIVATE0" + base64.StdEncoding.EncodeToString([]byte("twenty-four bytes of key"))
	s := newGuardedSite(t, "standardWebhooks: ${WEBHOOK_SECRET}", "WEBHOOK_SECRET="+secret)
	verifier := harness.Must(webhooks.NewWebhook(secret))(t)
	s.guard(func(r *http.Request, body []byte) bool { return verifier.Verify(body, r.Header) == nil })
	s.expectAdmitted(t)

	write := s.downstream.Ledger("/book")[0]
	if write.Header.Get("Webhook-Id") != write.Header.Get("Idempotency-Key") || verifier.Verify([]byte(`{"slotId":"s-2"}`), write.Header) == nil {
		t.Errorf("the signature is not bound to the command and its body: %+v", write)
	}
	s.downstream.On("/book", harness.HangUp)
	doubted := bookSlot(t, s.patient("patient-1"), "s-2")
	harness.Eventually(t, "the status is asked", func() bool { return len(s.downstream.Ledger("/status")) > 0 })
	question := s.downstream.Ledger("/status")[0]
	if err := verifier.Verify(nil, question.Header); err != nil || question.Header.Get("Webhook-Id") == doubted.CommandID {
		t.Errorf("the status call has the headers %v: %v", question.Header, err)
	}
}
