package toolcall_test

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/domain/toolcall"
)

func calling(http string) string { return "call: {http: {" + http + "}}" }

func TestRequestsAreMapped(t *testing.T) {
	const declaration = `<?xml version="1.0" encoding="UTF-8"?>`
	for name, c := range map[string]struct{ http, arguments, line, body string }{
		"by default":     {`url: "${HIS}/a"`, `{"n":1.50}`, "POST /a", `{"n":1.50}`},
		"a JSON body":    {`url: "${HIS}", body: '{"p": attributes.hisId, "n": args.n, "by": [user, subject]}'`, `{"n":9007199254740993}`, "POST ", `{"by":["parent","child"],"n":9007199254740993,"p":"H7"}`},
		"no body":        {`url: "${HIS}", body: "null"`, `{}`, "POST ", ""},
		"a DELETE":       {`url: "${HIS}/{commandId}", method: DELETE`, `{}`, "DELETE /" + commandID.String(), ""},
		"placeholders":   {`url: "${HIS}/{args.a}/x?b={ args.b }&n={args.n + 1}"`, `{"a":"1/2?#","b":"&c= ","n":1}`, "POST /1%2F2%3F%23/x?b=%26c%3D%20&n=2", `{"a":"1/2?#","b":"&c= ","n":1}`},
		"a query":        {`url: "${HIS}/?v=1", method: GET, query: '{"z": args.a, "a": [1, true], "no": null, ?"o": args.?o}'`, `{"a":"x&y"}`, "GET /?v=1&z=x%26y&a=1&a=true", ""},
		"a query in GBK": {`url: "${HIS}/号|", method: GET, charset: GBK, query: args`, `{"a":"张"}`, "GET /%BA%C5%7C?a=%D5%C5", ""},
		"a form":         {`url: "${HIS}", format: form`, `{"a":"1&b=2","c":[1,2]}`, "POST ", "a=1%26b%3D2&c=1&c=2"},
		"JSON in GBK":    {`url: "${HIS}", charset: gbk`, `{"a":"张"}`, "POST ", "{\"a\":\"\xd5\xc5\"}"},
		"XML": {
			`url: "${HIS}", format: xml, body: '{"s:r": {"z": args.a, "@id": args.a, "a": [1, {"#text": 2, "@u": "x"}], "no": null}}'`, `{"a":"</z>\"&"}`,
			"POST ", declaration + `<s:r id="&lt;/z&gt;&#34;&amp;"><z>&lt;/z&gt;&#34;&amp;</z><a>1</a><a u="x">2</a></s:r>`,
		},
	} {
		_, m := build(t, mapped(t, calling(c.http), c.arguments), stamp)
		if line := m.Method + " " + strings.TrimPrefix(m.URL, variables["HIS"]); line != c.line || string(m.Body) != c.body {
			t.Errorf("%s: got %s %q\nwant %s %q", name, line, m.Body, c.line, c.body)
		}
	}
}

func TestWhatCannotBeSentExactlyIsNotBuilt(t *testing.T) {
	const (
		path   = `url: "${HIS}/a/{args.a}"`
		header = `url: "${HIS}", headers: '{"X-A": args.a}'`
		xml    = `url: "${HIS}", format: xml, body: '{"r": {"a": args.a}}'`
	)
	for name, c := range map[string]struct{ http, a, key string }{
		"an empty segment":      {path, `""`, "url"},
		"a dot":                 {path, `"."`, "url"},
		"two dots":              {path, `".."`, "url"},
		"two dots within":       {path, `"x/../y"`, "url"},
		"two dots with a ;":     {path, `"..;"`, "url"},
		"a list in the path":    {path, `["x"]`, "url"},
		"a missing attribute":   {`url: "${HIS}", body: '{"a": attributes.other}'`, `1`, "body"},
		"the URL's parameter":   {`url: "${HIS}?a=1", query: args`, `2`, "query"},
		"a map in a query":      {`url: "${HIS}", query: args`, `{"b":1}`, "query"},
		"a line end":            {header, `"x\r\nHost: y"`, "headers"},
		"an outer space":        {header, `"x "`, "headers"},
		"a list as a header":    {header, `["x"]`, "headers"},
		"headers of its choice": {`url: "${HIS}", headers: args.a`, `{"X-Admin":"1"}`, "headers"},
		"the engine's header":   {`url: "${HIS}", headers: '{args.a: "x"}'`, `"countersign_USER"`, "headers"},
		"elements of its own":   {xml, `{"admin":true}`, "body"},
		"a NUL in XML":          {xml, `"\u0000"`, "body"},
		"a name that is markup": {`url: "${HIS}", format: xml, body: '{"r": {args.a: 1}}'`, `"a><b"`, "body"},
		"beyond GBK, in JSON":   {`url: "${HIS}", charset: GBK`, `"𠮷"`, "body"},
		"beyond GBK, in XML":    {xml + `, charset: GBK`, `"𠮷"`, "body"},
		"beyond GBK, in a form": {`url: "${HIS}", format: form, charset: GBK`, `"𠮷"`, "body"},
		"beyond GBK, in a path": {path + `, charset: GBK`, `"𠮷"`, "url"},
		"beyond Latin-1":        {header + `, charset: ISO-8859-1`, `"€"`, "headers"},
	} {
		err := mapped(t, calling(c.http), `{"a":`+c.a+`}`).Buildable()
		if fault, ok := errors.AsType[*toolcall.BuildError](err); !ok || fault.Key != "call.http."+c.key {
			t.Errorf("%s: got %v, want a fault in %s", name, err, c.key)
		}
	}
}

func FuzzAnArgumentStaysOneComponent(f *testing.F) {
	for _, seed := range []string{"a/b", "a?b#c", "%2e%2e", "a&b=c", " +", "挂号", "@evil.example", `\`} {
		f.Add(seed)
	}
	request := mapped(f, calling(`url: "${HIS}/号/{args.a}/end?q={args.a}", query: '{"r": args.a}'`), `{}`)
	f.Fuzz(func(t *testing.T, text string) {
		var err error
		if request.Arguments, err = json.Marshal(map[string]string{"a": text}); err != nil || request.Buildable() != nil {
			return
		}
		_, m := build(t, request, stamp)
		sent, err := url.Parse(m.URL)
		if err != nil {
			t.Fatal(err)
		}
		query := sent.Query()
		if sent.Host != "his.example" || strings.Count(sent.EscapedPath(), "/") != 3 || sent.Path != "/号/"+text+"/end" ||
			len(query) != 2 || query.Get("q") != text || query.Get("r") != text {
			t.Fatalf("%q gave %s", text, sent)
		}
	})
}

func TestTheTraceKeepsWhatWasMappedAndNoVariable(t *testing.T) {
	request := mapped(t, calling(`url: "${HIS}/{args.a}?key=${KEY}", method: GET, query: '{"p": subject}', headers: '{"SOAPAction": "reg"}'`), `{"a":"x"}`)
	draft, m := build(t, request, stamp)
	_, kept := draft.Describe(answer(200, ""), m).Evidence(toolcall.Outcome{})
	if want := (toolcall.Transcript{Target: "GET ${HIS}/x?key=${KEY}&p=child", Headers: "SOAPAction: reg"}); kept != want || m.Header["SOAPAction"] == nil {
		t.Errorf("kept %+v of %+v", kept, m)
	}
}

// BenchmarkCall is all the mapping that one command costs: the trial at prepare, the request and the verdict.
func BenchmarkCall(b *testing.B) {
	for name, entry := range map[string]string{
		"default": calling(`url: "${HIS}/reg"`),
		"mapped":  "call:\n      http: {url: '${HIS}/reg', body: '{\"patId\": subject, \"srcId\": args.slotId}'}" + codeRules,
	} {
		request, report := mapped(b, entry, `{"slotId":"s-1"}`), answer(200, `{"code":0,"msg":"ok","data":{"bookingId":"b-1"}}`)
		report.Header = map[string][]string{"Content-Type": {"application/json"}, "Content-Length": {"48"}}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_ = request.Buildable()
				draft, _ := request.Draft(toolcall.Write)
				m, _ := draft.Message(stamp)
				described := draft.Describe(report, m)
				described.Evidence(toolcall.JudgeWrite(request, described))
			}
		})
	}
}
