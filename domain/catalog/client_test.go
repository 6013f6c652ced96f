package catalog_test

import (
	"crypto/sha256"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
)

const someIssuer = `issuer: "https://login.example", audience: app`

func provedBy(keys string) string { return edit("secret: ${KIOSK_SECRET}", keys) }

func withIssuer(keys string) string { return provedBy("oidc: {" + keys + "}") }

func kioskOf(t *testing.T, source string) *catalog.Client {
	t.Helper()
	client, _ := parse(t, source).Client("mercy", "kiosk")
	return client
}

func TestASigningSecretIsNeitherPublishedNorASecret(t *testing.T) {
	c := parse(t, provedBy("signingSecret: ${KIOSK_SECRET}"))
	client, _ := c.Client("mercy", "kiosk")
	if client.SigningSecret != variables["KIOSK_SECRET"] || strings.Contains(string(c.Published), "PRIVATE") {
		t.Errorf("the client is %+v in %s", client, c.Published)
	}
	for _, sent := range []string{client.SigningSecret, ""} {
		if _, ok := c.ClientBySecret(sent); ok {
			t.Errorf("%q passes for a secret", sent)
		}
	}
}

func TestAClientHonoursOnlyItsPresentCredentials(t *testing.T) {
	var digests [][sha256.Size]byte
	for _, source := range []string{
		sample, provedBy("signingSecret: ${KIOSK_SECRET}"), provedBy("signingSecret: ${KIOSK_SECRET}${HIS_KEY}"),
		provedBy("signingSecret: ${KIOSK_SECRET}\n    secret: ${HIS_KEY}"),
		withIssuer(someIssuer), withIssuer(someIssuer + "2"), withIssuer(strings.Replace(someIssuer, "login", "other", 1)),
		withIssuer(someIssuer + `, jwksUrl: "https://login.example/keys"`), withIssuer(someIssuer + ", refreshEvery: 1m"),
		withIssuer(someIssuer + ", claims: {user: a}"), withIssuer(someIssuer + ", claims: {subject: a}"), withIssuer(someIssuer + ", claims: {attributes: [a]}"),
	} {
		client := kioskOf(t, source)
		own := client.SecretDigest
		if client.OIDC != nil {
			own = client.OIDC.Digest
		}
		for _, other := range append(digests, [sha256.Size]byte{}) {
			if client.Honours(other) || !client.Honours(own) {
				t.Errorf("%+v honours %x, or not its own", client, other)
			}
		}
		digests = append(digests, own)
	}
}

func TestATokenIsMeantForAtMostOneClient(t *testing.T) {
	c := parse(t, `clients:
  - {id: app, tenant: mercy, oidc: {issuer: "https://a.example", audience: app}}
  - {id: web, tenant: grace, oidc: {issuer: "https://a.example", audience: web}}
  - {id: far, tenant: grace, oidc: {issuer: "https://b.example", audience: app}}`)
	for token, want := range map[string]string{
		"https://a.example app": "app", "https://b.example web app": "far", "https://a.example x web web": "web",
		"https://a.example app x web": "", "https://a.example": "", "https://a.example/ app": "", "https://a.example APP": "", " ": "",
	} {
		fields := strings.Split(token, " ")
		if client, ok := c.ClientByAudience(fields[0], fields[1:]); ok != (want != "") || ok && client.ID != want {
			t.Errorf("%q finds %+v, want %q", token, client, want)
		}
	}
}

func TestAFaultyCredentialOfAClientIsRefused(t *testing.T) {
	const signing, oidc = "line 4: clients[0].signingSecret:", "line 4: clients[0].oidc."
	checkRefusals(t, map[string]refusal{
		"none at all":        {provedBy(""), "line 2: clients[0].secret:", "signingSecret or oidc"},
		"a literal key":      {provedBy("signingSecret: PRIVATE-0123456789"), signing, "write ${NAME}"},
		"partly literal":     {provedBy("signingSecret: PRIVATE${KIOSK_SECRET}"), signing, "write ${NAME}"},
		"a digest":           {provedBy("signingSecret: sha256:${KIOSK_SECRET}"), signing, "the key itself"},
		"an unset key":       {provedBy("signingSecret: ${OTHER}"), signing, "OTHER is not set"},
		"an empty key":       {provedBy("signingSecret: ${EMPTY}"), signing, "under 16"},
		"a short key":        {provedBy("signingSecret: ${HIS_KEY}"), signing, "under 16"},
		"with a line end":    {provedBy("signingSecret: ${WITH_NEWLINE}"), signing, "line end"},
		"also its secret":    {provedBy("signingSecret: ${KIOSK_SECRET}\n    secret: PRIVATE-kiosk-secret"), signing, "also the secret of clients[0]"},
		"another's secret":   {withClient(`{id: b, tenant: grace, signingSecret: "${KIOSK_SECRET}"}`), "line 7: clients[1].signingSecret:", "also the secret of clients[0]"},
		"no audience":        {withIssuer(`issuer: "https://login.example"`), oidc + "audience:", "is required"},
		"an empty audience":  {withIssuer(`issuer: "https://login.example", audience: "${EMPTY}"`), oidc + "audience:", "is empty"},
		"an empty claim":     {withIssuer(someIssuer + `, claims: {subject: "${EMPTY}"}`), oidc + "claims.subject:", "is empty"},
		"an issuer's name":   {withIssuer("issuer: login.example, audience: app"), oidc + "issuer:", "http or https URL"},
		"an issuer's query":  {withIssuer(`issuer: "https://login.example?a", audience: app`), oidc + "issuer:", "no query"},
		"keys in a file":     {withIssuer(someIssuer + `, jwksUrl: "file:///${HIS_KEY}"`), oidc + "jwksUrl:", "http or https URL"},
		"keys kept too long": {withIssuer(someIssuer + ", refreshEvery: 2h"), oidc + "refreshEvery:", "at most 1h"},
		"a shared audience": {
			"clients:\n- {id: a, tenant: mercy, oidc: {" + someIssuer + "}}\n- {id: b, tenant: grace, oidc: {" + someIssuer + "}}",
			"line 3: clients[1].oidc.audience:", "also that of clients[0]",
		},
	})
}

func TestAnIssuerThatIsUnsafeOrOutOfReachGetsAWarning(t *testing.T) {
	for issuer, want := range map[string]string{"http://login.example": "is not https", "https://10.9.9.9": "egress.allow"} {
		if got := parse(t, withIssuer(`audience: app, issuer: "`+issuer+`"`)).Warnings; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s: warnings = %q", issuer, got)
		}
	}
}
