package catalog_test

import (
	"strings"
	"testing"
)

func withHTTP(keys string) string { return edit("timeout: 3s", keys) }

func withRule(rule string) string { return edit("    status:", "      "+rule+"\n    status:") }

func withCredential(keys string) string {
	return withHTTP("credential: his") + "credentials:\n  - name: his\n    tenant: mercy\n    " + keys
}

const (
	httpFault       = "line 27: tools[1].call.http."
	credentialFault = "line 37: credentials[0]."
	declaredKey     = "\n    secrets: {key: '${HIS_KEY}'}"
)

var faultyMappings = map[string]refusal{
	"no binding":            {edit("http: {url: \"http://10.0.0.5/bookings\", timeout: 3s}", "result: response.body"), "line 26: tools[1].call:", "add http"},
	"unknown argument":      {withHTTP("body: args.slot"), httpFault + "body:", `no property "slot"`},
	"response in a request": {withHTTP("body: response.body"), httpFault + "body:", "undeclared reference to 'response'"},
	"secrets in a request":  {withHTTP("body: secrets.key"), httpFault + "body:", "undeclared reference to 'secrets'"},
	"variable in CEL":       {withHTTP(`body: '"${HIS_KEY}"'`), httpFault + "body:", "put a secret in a credential"},
	"body in YAML":          {withHTTP("body: {a: b}"), httpFault + "body:", "quote it"},
	"body with a GET":       {withHTTP("method: GET, body: args"), httpFault + "body:", "use query"},
	"text as a form":        {withHTTP("format: form, body: args.slotId"), httpFault + "body:", "must give map"},
	"XML of no body":        {withHTTP("format: xml"), httpFault + "body:", "root element"},
	"XML of two roots":      {withHTTP(`format: xml, body: '{"a": 1, "b": 2}'`), httpFault + "body:", "root element"},
	"another method":        {withHTTP("method: post"), httpFault + "method:", "use GET"},
	"another format":        {withHTTP("format: yaml"), httpFault + "format:", "json, form or xml"},
	"another charset":       {withHTTP("charset: ansi"), httpFault + "charset:", "IANA name"},
	"no content type":       {withHTTP("contentType: xml"), httpFault + "contentType:", "not a content type"},
	"the engine's header":   {withHTTP(`headers: '{"idempotency-key": "1"}'`), httpFault + "headers:", "engine's own"},
	"no header's name":      {withHTTP(`headers: '{"a b": "1"}'`), httpFault + "headers:", "not a header's name"},
	"a list as the query":   {withHTTP("query: '[1]'"), httpFault + "query:", "must give map"},
	"the URL's parameter":   {edit(`${HIS_KEY}"`, `${HIS_KEY}", query: '{"key": 1}'`), "line 12: tools[0].call.http.query:", "already set"},
	"placeholder as port":   {withURL("https://his.example:{args.slotId}/"), urlFault, "in its path or query"},
	"placeholder ends host": {withURL("https://his.example{args.slotId}"), urlFault, "in its path or query"},
	"unclosed placeholder":  {withURL("https://his.example/{args.slotId"), urlFault, "one expression in braces"},
	"placeholder in a byte": {withURL("https://his.example/?a=%2{args.slotId}"), urlFault, "write %25"},
	"a map as placeholder":  {withURL("https://his.example/{args}"), urlFault, "must give a string"},
	"rule of another type":  {withRule("succeeded: response.status"), "line 28: tools[1].call.succeeded:", "must give bool"},
	"status as text":        {withRule(`failed: response.status == "409"`), "line 28: tools[1].call.failed:", "no matching overload"},
	"field of no response":  {withRule("reason: response.msg"), "line 28: tools[1].call.reason:", "it has body, headers, isError, status"},
	"absent in a call":      {withRule("absent: true"), "line 28: tools[1].call.absent:", "unknown key"},

	"unknown credential":   {withHTTP("credential: PRIVATE"), httpFault + "credential:", "no credential"},
	"foreign credential":   {strings.Replace(withCredential("query: {k: '${HIS_KEY}'}"), "his\n    tenant: mercy", "his\n    tenant: grace", 1), httpFault + "credential:", "no credential"},
	"empty credential":     {withCredential(""), "line 35: credentials[0]:", "gives the system nothing"},
	"literal header":       {withCredential("headers: {X-Key: PRIVATE}"), credentialFault + "headers", "must be ${NAME}"},
	"partly literal":       {withCredential("headers: {X-Key: 'PRIVATE${HIS_KEY}'}"), credentialFault + "headers", "must be ${NAME}"},
	"literal secret":       {withCredential("secrets: {key: PRIVATE}"), credentialFault + "secrets.key:", "must be ${NAME}"},
	"secret as a name":     {withCredential("secrets: {key=PRIVATE}"), credentialFault + "secrets:", "name: value"},
	"empty secret":         {withCredential("secrets: {key: '${EMPTY}'}"), credentialFault + "secrets.key:", "is empty"},
	"header with line end": {withCredential("headers: {X-Key: '${WITH_NEWLINE}'}"), credentialFault + "headers", "line end"},
	"header twice":         {withCredential("headers: {X-Key: '${HIS_KEY}', x-key: '${HIS_KEY}'}"), credentialFault + "headers", "set twice"},
	"engine's own header":  {withCredential("headers: {Host: '${HIS_KEY}'}"), credentialFault + "headers.Host:", "engine's own"},
	"credential's header":  {strings.Replace(withCredential("headers: {X-Key: '${HIS_KEY}'}"), "credential: his", `credential: his, headers: '{"x-key": "1"}'`, 1), httpFault + "headers:", "set by the credential"},
	"literal signing key":  {withCredential(`signature: {query: {s: 'hex(hmacSha1("PRIVATE", nonce))'}}`), credentialFault + "signature:", "reads no secret"},
	"undeclared secret":    {withCredential("signature: {query: {s: secrets.other}}" + declaredKey), credentialFault + "signature.query.s:", "it has key"},
	"signature of bytes":   {withCredential("signature: {query: {s: md5(secrets.key)}}" + declaredKey), credentialFault + "signature.query.s:", "gives bytes"},
	"literal password":     {withCredential(`login: {http: {url: "https://his.example", body: '"PRIVATE"'}, token: response.body}`), credentialFault + "login.http:", "reads no secret"},
	"login for a user":     {withCredential(`login: {http: {url: "https://his.example", body: user}, token: response.body}`), credentialFault + "login.http.body:", "undeclared"},
	"unused token":         {withCredential(`login: {http: {url: "https://his.example", body: secrets.key}, token: response.body, query: {t: '"token"'}}` + declaredKey), credentialFault + "login:", "never uses its token"},
	"literal webhook key":  {withCredential("standardWebhooks: whsec_PRIVATE0"), credentialFault + "standardWebhooks:", "must be ${NAME}"},
	"no webhook key":       {withCredential("standardWebhooks: ${HIS_KEY}"), credentialFault + "standardWebhooks:", "base64"},
	"literal private key":  {withCredential("tls: {certificate: x, key: PRIVATE}"), credentialFault + "tls.key:", "must be ${NAME}"},
	"key beside the chain": {withCredential("tls: {certificate: BEGIN PRIVATE KEY, key: '${HIS_KEY}'}"), credentialFault + "tls.certificate:", "would be published"},
	"no key pair":          {withCredential("tls: {certificate: '${HIS_KEY}', key: '${HIS_KEY}'}"), credentialFault + "tls.key:", "matching pair"},
	"a path as the CA":     {withCredential("tls: {ca: /etc/ca.pem}"), credentialFault + "tls.ca:", "not a file's name"},
}

func TestAFaultyMappingOrCredentialIsRefusedWithItsLine(t *testing.T) {
	checkRefusals(t, faultyMappings)
}

func TestAStatusCallMayNameItsCommandInAnyWay(t *testing.T) {
	for _, rest := range []string{`/{subject}"}`, `", query: args}`, `", method: POST}`, `"}` + "\n      succeeded: commandId in response.body"} {
		parse(t, edit(`/{commandId}"}`, rest))
	}
}

func TestRulesThatCanNeverSucceedGetAWarning(t *testing.T) {
	if got := parse(t, withRule("failed: response.status == 409")).Warnings; len(got) != 1 || !strings.Contains(got[0], "add succeeded") {
		t.Errorf("warnings = %q", got)
	}
}

func TestACredentialIsPublishedByNameAndMovesNoDigest(t *testing.T) {
	before, after := parse(t, withCredential("headers: {X-Key: '${HIS_KEY}'}")), parse(t, withCredential("query: {k: '${KIOSK_SECRET}'}"))
	if strings.Contains(string(before.Published), "PRIVATE") || tool(t, before, "book").Digest != tool(t, after, "book").Digest {
		t.Errorf("published %s, then %s", before.Published, after.Published)
	}
}
