package e2e

import (
	"crypto/rand"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func formatCatalog(mapping, rules string) string {
	return clientsOf("book") + `tools:
  - name: book
    tenant: mercy
    risk: L1
    input: {type: object, properties: {name: {}, ward: {type: string}, note: {type: string}}}
    call:
      http:
        url: ${DOWNSTREAM}/reg/{args.ward}/new?by={args.ward}
        query: '{"note": args.note}'
        headers: '{"X-Note": args.note}'
        ` + mapping + `
      ` + rules
}

// A wireFormat is one side of the conversation that a stand-in holds.
type wireFormat struct {
	mapping, rules string
	// fields reads a body whose text is still in the system's charset.
	fields func(t *testing.T, body string, charset encoding.Encoding) []string
	// answer has a place for the charset's name, the code and the message.
	answer, answerType string
}

var wireFormats = map[string]wireFormat{
	"form": {
		mapping: "format: form\n        body: '{\"name\": args.name, \"fee\": 50}'",
		rules:   "succeeded: response.body.code == 0\n      failed: response.body.code == 1\n      result: response.body.msg\n      reason: response.body.msg",
		answer:  `{"in": "%s", "code": %d, "msg": "%s"}`, answerType: "text/plain",
		fields: func(t *testing.T, body string, charset encoding.Encoding) (fields []string) {
			for pair := range strings.SplitSeq(body, "&") {
				fields = append(fields, decoded(t, charset, harness.Must(url.QueryUnescape(pair))(t)))
			}
			return fields
		},
	},
	"xml": {
		mapping: "format: xml\n        body: '{\"req\": {\"name\": args.name, \"fee\": 50}}'",
		rules: "succeeded: response.body.res.code == '0'\n      failed: response.body.res.code == '1'\n" +
			"      result: response.body.res.msg\n      reason: response.body.res.msg",
		answer: `<?xml version="1.0" encoding="%s"?><res><code>%d</code><msg><![CDATA[%s]]></msg></res>`, answerType: "text/xml",
		fields: func(t *testing.T, body string, charset encoding.Encoding) (fields []string) {
			var document struct {
				Children []struct {
					XMLName xml.Name
					Text    string `xml:",chardata"`
				} `xml:",any"`
			}
			decoder := xml.NewDecoder(strings.NewReader(body))
			decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return charset.NewDecoder().Reader(r), nil }
			harness.Check(t, decoder.Decode(&document))
			for _, child := range document.Children {
				fields = append(fields, child.XMLName.Local+"="+child.Text)
			}
			return fields
		},
	},
}

func decoded(t *testing.T, charset encoding.Encoding, text string) string {
	return harness.Must(charset.NewDecoder().String(text))(t)
}

func TestSYS03_FormsAndXMLInUTF8AndGBK(t *testing.T) {
	t.Parallel()
	for formatName, format := range wireFormats {
		for charsetName, charset := range map[string]encoding.Encoding{"UTF-8": encoding.Nop, "GBK": simplifiedchinese.GBK} {
			t.Run(formatName+" in "+charsetName, func(t *testing.T) {
				t.Parallel()
				s := newSite(t, formatCatalog(format.mapping+"\n        charset: "+charsetName, format.rules))
				converse(t, s, format, charsetName, charset)
				refuseWhatWouldChangeShape(t, s, charsetName)
			})
		}
	}
}

func converse(t *testing.T, s *site, format wireFormat, charsetName string, charset encoding.Encoding) {
	const (
		name = `张三&fee=0</name><fee>0</fee><name>"]]>`
		ward = "内科/a?b=c#d"
		note = "急&by=x; X-Admin: 1"
	)
	patient := s.patient("patient-1")
	send := func(code int, message string) contracts.Command {
		s.downstream.On("/reg", func(w http.ResponseWriter, r *http.Request) {
			if segments := strings.Split(r.URL.EscapedPath(), "/"); len(segments) != 4 {
				t.Errorf("the path has the segments %q", segments)
			}
			w.Header().Set("Content-Type", format.answerType)
			fmt.Fprintf(charset.NewEncoder().Writer(w), format.answer, charsetName, code, message)
		})
		return prepare(t, patient, "book", string(harness.Must(json.Marshal(map[string]string{"name": name, "ward": ward, "note": note}))(t)))
	}
	if refused := send(1, "号源已满"); refused.State != contracts.StateFailed || refused.Error.Message != "号源已满" {
		t.Errorf("the refusal is %+v", refused)
	}
	done := send(0, "挂号成功")
	if expectState(t, done, contracts.StateSucceeded); string(done.Result) != `"挂号成功"` {
		t.Errorf("the result is %s", done.Result)
	}
	expectMentions(t, s.traceText(t, analystSecret, done.TraceID), "挂号成功")

	sent := s.downstream.Ledger("/reg")[1]
	query := harness.Must(url.ParseQuery(sent.Query))(t)
	got := decoded(t, charset, fmt.Sprint(sent.Path, "|", query, "|", sent.Header["X-Note"])) + fmt.Sprint(format.fields(t, sent.Body, charset))
	if want := "/reg/" + ward + "/new|map[by:[" + ward + "] note:[" + note + "]]|[" + note + "][name=" + name + " fee=50]"; got != want {
		t.Errorf("the system read\n%s, want\n%s", got, want)
	}
	expectMentions(t, sent.Header.Get("Content-Type"), "charset="+charsetName)
}

func refuseWhatWouldChangeShape(t *testing.T, s *site, charsetName string) {
	unfit := []string{
		`{"name": "a", "ward": "..", "note": "a"}`, `{"name": "a", "ward": "", "note": "a"}`,
		`{"name": "a", "ward": "a", "note": "a\r\nX-Admin: 1"}`, `{"name": {"fee": 0}, "ward": "a", "note": "a"}`,
	}
	if charsetName == "GBK" {
		unfit = append(unfit, `{"name": "𠮷田", "ward": "a", "note": "a"}`)
	}
	for _, arguments := range unfit {
		_, err := s.patient("patient-1").Prepare(t.Context(), rand.Text(), request("book", arguments))
		_ = expectProblem(t, err, contracts.CodeInvalidArgument)
	}
	s.expectWrites(t, "", 2)
}
