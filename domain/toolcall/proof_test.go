package toolcall_test

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/domain/toolcall"
)

const credentialHead = "\ncredentials:\n  - name: his\n    tenant: mercy\n    secrets: {key: '${KEY}'}\n    "

func TestASignatureCoversTheRequestAsItIsSent(t *testing.T) {
	request := mapped(t, calling(`url: "${HIS}/reg?v=1", format: form, charset: GBK, credential: his`)+credentialHead+`query: {app: "${KEY}"}
    signature:
      headers:
        X-Time: formatTime(now + duration("8h"), "20060102150405") + "," + string(unixMillis(now))
        X-Sign: hex(hmacSha256(secrets.key, [request.method, request.host, request.path, request.query, request.headers["idempotency-key"], nonce, request.body].join("|")))
      query:
        sign: hex(md5(request.params.map(k, k + request.params[k]).join("") + secrets.key))`, `{"name":"张"}`)
	_, m := build(t, request, stamp)

	key := variables["KEY"]
	query := "v=1&app=" + url.QueryEscape(key)
	mac := hmac.New(sha256.New, []byte(key))
	fmt.Fprintf(mac, "POST|his.example|/reg|%s|%s|n0nce|name=%%D5%%C5", query, commandID)
	if m.Header["X-Sign"][0] != fmt.Sprintf("%x", mac.Sum(nil)) || m.Header["X-Time"][0] != "20270105093000,1799112600250" {
		t.Errorf("the headers are %v", m.Header)
	}
	if want := fmt.Sprintf("https://his.example/reg?%s&sign=%x", query, md5.Sum([]byte("app"+key+"name\xd5\xc5v1"+key))); m.URL != want {
		t.Errorf("got %s, want %s", m.URL, want)
	}
}

func TestEchoedSecretsAreHidden(t *testing.T) {
	request := mapped(t, "call:\n      http: {url: '${HIS}', credential: his}"+codeRules+credentialHead+`signature:
      headers: {Authorization: '"Basic " + base64("kiosk:" + secrets.key)', X-Token: token}`, `{}`)
	withToken := stamp
	withToken.Token = "PRIVATE-token"
	draft, m := build(t, request, withToken)
	basic := strings.TrimPrefix(m.Header["Authorization"][0], "Basic ")
	echo := `"PRIVATE\/key\u002B1\u0026 PRIVATE%2Fkey%2b1%26 PRIVATE-token ` + basic + `"`
	for _, body := range []string{`{"code":0,"data":[` + echo + `]}`, `{"code":1001,"msg":` + echo + `}`, `<p>PRIVATE/key&#43;1&amp;</p>`} {
		report := draft.Describe(answer(200, body), m)
		outcome, rulings := toolcall.Explain(toolcall.Write, request, report)
		_, transcript := report.Evidence(outcome)
		shown := fmt.Sprintf("%s %s %s %v %v %s", outcome.Result, outcome.Reason, outcome.Fault, rulings, transcript, report.Understood())
		if strings.Contains(shown, "PRIVATE") || strings.Contains(shown, basic) || !strings.Contains(transcript.Answer, "[redacted]") {
			t.Errorf("%s is shown as %s", body, shown)
		}
	}
}

func TestATokenIsRenewedBeforeItEnds(t *testing.T) {
	credential := mapped(t, calling(`url: "${HIS}", credential: his`)+credentialHead+
		`login: {http: {url: "${HIS}", body: secrets.key}, token: response.body.t, expiresIn: response.body.e}`, `{}`).Tool.Call.HTTP.Credential
	for body, want := range map[string]time.Duration{
		`{"t":"a","e":7200}`: 119 * time.Minute, `{"t":"a","e":"2"}`: time.Second, `{"t":"a","e":1e15}`: 720*time.Hour - time.Minute,
		`{"t":"a","e":0}`: 0, `{"t":"a","e":"NaN"}`: 0, `{"t":"a"}`: 0, `{"t":"","e":9}`: 0, `{"t":"a\nb","e":9}`: 0, `{"e":9}`: 0,
	} {
		token, err := toolcall.ReadToken(credential, answer(200, body), stamp.Now)
		if (err != nil) != (want == 0) || err == nil && token.RenewAt.Sub(stamp.Now) != want {
			t.Errorf("%s: got %+v, %v", body, token, err)
		}
	}
	if _, err := toolcall.ReadToken(credential, answer(403, `{"t":"a","e":9}`), stamp.Now); err == nil {
		t.Error("a refusal gave a token")
	}
}
