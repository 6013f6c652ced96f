package catalog

import (
	"crypto/tls"
	"maps"
	"regexp"
	"slices"
	"strings"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/countersign-engine/countersign/domain/expression"
	"github.com/countersign-engine/countersign/domain/redact"
)

// Credential is how the engine proves itself to a system. A tool's digest covers only its name, so that
// rotating it voids no confirmation.
type Credential struct {
	Name, Tenant string
	// Digest covers the published definition.
	Digest string
	// Fixed fields are added first, then the login's, and then the signature's, which can read the others.
	Fixed, Signature []Field
	// Secrets is the value of the variable secrets.
	Secrets expression.Value
	// Login, Webhook and TLS are nil unless the catalog gives them.
	Login   *Login
	Webhook *webhooks.Webhook
	TLS     *tls.Config
	// Hidden holds every secret above.
	Hidden redact.Secrets

	// headers, by their HeaderKey, and parameters are all that it sets.
	headers, parameters []string
}

// Field is a header or a query parameter that a credential sets.
type Field struct {
	Name    string
	InQuery bool
	// Text is the value if Value is nil.
	Text  string
	Value *expression.Program
}

// Secret reports whether the field's value must be hidden, which a time or a nonce need not be.
func (f Field) Secret() bool { return f.Value == nil || f.Value.Reads(secretsName, tokenVariable.Name) }

const (
	secretsName = "secrets"
	// shortSecret is the length below which a secret may well occur in an answer by chance.
	shortSecret = 8
)

var (
	oneVariable = regexp.MustCompile(`^\$\{\w+\}$`)
	// A scheme is a short word, so that a literal secret cannot pass for one.
	withScheme = regexp.MustCompile(`^([A-Za-z-]{1,16} )(\$\{\w+\})$`)
	secretKey  = regexp.MustCompile(`^[A-Za-z_]\w*$`)

	tokenVariable    = expression.Variable{Name: "token", Type: expression.String}
	signingVariables = []expression.Variable{
		tokenVariable, {Name: "now", Type: expression.Time}, {Name: "nonce", Type: expression.String},
		{Name: "request", Type: expression.Object, Fields: map[string]expression.Type{
			"method": expression.String, "host": expression.String, "path": expression.String, "query": expression.String,
			"params": expression.Object, "headers": expression.Object, "body": expression.String,
		}},
	}
)

func (c *compiler) addCredential(entry CredentialEntry, at position) {
	cr := &Credential{Name: c.id(entry.Name, at.key("name")), Tenant: c.id(entry.Tenant, at.key("tenant")), Digest: c.shortDigest(entry, at)}
	u := usage{tenant: cr.Tenant, method: methodGet, variables: []expression.Variable{c.addSecrets(cr, entry.Secrets, at.key("secrets"))}}
	cr.Fixed = c.fields(cr, entry.Headers, entry.Query, at, func(field *Field, written string, at position) {
		field.Text = c.fixedValue(cr, written, at)
	})
	cr.TLS = c.tls(entry.TLS, at.key("tls"))
	cr.Webhook = c.webhook(cr, entry.StandardWebhooks, at.key("standardWebhooks"))
	cr.Signature = c.signature(cr, entry.Signature, u, at.key("signature"))
	cr.Login = c.login(cr, entry.Login, u, at.key("login"))
	if !cr.provesItself() && cr.Login == nil && cr.TLS == nil {
		c.failf(at, "gives the system nothing; add headers, query, login, signature, standardWebhooks or tls")
	}
	name := scopedName{cr.Tenant, cr.Name}
	if c.credentials[name] != nil {
		c.failf(at.key("name"), "%q is already the name of a credential in this tenant; rename one", entry.Name)
	}
	c.credentials[name] = cr
}

// provesItself reports whether every request shows some secret, even without a login.
func (cr *Credential) provesItself() bool {
	return len(cr.Fixed)+len(cr.Signature) > 0 || cr.Webhook != nil || cr.TLS != nil && len(cr.TLS.Certificates) > 0
}

// fromEnvironment never quotes what was written, which may be the secret itself.
func (c *compiler) fromEnvironment(written string, at position) string {
	if !oneVariable.MatchString(written) {
		c.failf(at, "must be ${NAME}, since a catalog is published; put the secret in an environment variable")
		return ""
	}
	value := c.expand(written, at)
	if strings.TrimSpace(value) == "" {
		c.failf(at, "is empty; give %s a value", written)
	}
	return value
}

func (c *compiler) hiddenValue(cr *Credential, written string, at position) string {
	value := c.fromEnvironment(written, at)
	if len(value) < shortSecret {
		c.warnf(at, "is under %d characters, so results that happen to hold the same text will have it hidden; use a longer secret", shortSecret)
	}
	cr.Hidden = cr.Hidden.With(value)
	return value
}

func (c *compiler) fixedValue(cr *Credential, written string, at position) string {
	var scheme string
	if parts := withScheme.FindStringSubmatch(written); parts != nil {
		scheme, written = parts[1], parts[2]
	}
	return scheme + c.forHeader(c.hiddenValue(cr, written, at), written, at)
}

// forHeader refuses a variable's value that no header can carry.
func (c *compiler) forHeader(value, variable string, at position) string {
	if !FitsHeader(value) {
		c.failf(at, "holds a line end, a control character or an outer space; remove it from %s", variable)
	}
	return value
}

func (c *compiler) addSecrets(cr *Credential, written map[string]string, at position) expression.Variable {
	declared := expression.Variable{Name: secretsName, Type: expression.Object, Fields: map[string]expression.Type{}}
	values := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if !secretKey.MatchString(key) {
			c.failf(at.key(key), "is not a name that an expression can read; use ASCII letters, digits and _")
		}
		declared.Fields[key], values[key] = expression.String, c.hiddenValue(cr, written[key], at.key(key))
	}
	cr.Secrets = expression.Texts(values)
	return declared
}

// fields compiles the headers and query of a section, and leaves each value to fill.
func (c *compiler) fields(cr *Credential, headers, query map[string]string, section position, fill func(*Field, string, position)) (fields []Field) {
	add := func(field Field, written string, at position, taken *[]string, key string) {
		if slices.Contains(*taken, key) {
			c.failf(at, "is set twice by this credential; keep one")
		}
		fill(&field, written, at)
		fields, *taken = append(fields, field), append(*taken, key)
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		at := section.key("headers").key(name)
		if err := checkHeaderName(name); err != nil {
			c.failf(at, "%v", err)
		}
		add(Field{Name: name}, headers[name], at, &cr.headers, HeaderKey(name))
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		add(Field{Name: name, InQuery: true}, query[name], section.key("query").key(name), &cr.parameters, name)
	}
	return fields
}

func (c *compiler) computed(u usage, more ...expression.Variable) func(*Field, string, position) {
	return func(field *Field, source string, at position) {
		field.Value = c.mapping(source, at, expression.Scalar, u, more...)
	}
}

func (c *compiler) signature(cr *Credential, entry *SignatureEntry, u usage, at position) []Field {
	if entry == nil {
		return nil
	}
	fields := c.fields(cr, entry.Headers, entry.Query, at, c.computed(u, signingVariables...))
	if !slices.ContainsFunc(fields, Field.Secret) {
		c.failf(at, "reads no secret, and a key that is written out would be published; declare it under secrets, and read secrets.KEY")
	}
	return fields
}

func (c *compiler) webhook(cr *Credential, written string, at position) *webhooks.Webhook {
	if written == "" {
		return nil
	}
	secret := c.hiddenValue(cr, written, at)
	cr.Hidden = cr.Hidden.With(strings.TrimPrefix(secret, "whsec_"))
	webhook, err := webhooks.NewWebhook(secret)
	if err != nil {
		c.failf(at, "must hold whsec_ and a key in base64; make one with `echo whsec_$(openssl rand -base64 32)`")
	}
	return webhook
}

func (c *compiler) namedCredential(tenant, written string, at position) *Credential {
	cr := c.credentials[scopedName{tenant, c.expand(written, at)}]
	if cr == nil {
		c.failf(at, "the tenant %s has no credential of this name; declare it under credentials", tenant)
	}
	return cr
}

func (c *compiler) addCredentialTo(h *HTTP, cr *Credential, at position) {
	if h.Credential = cr; cr == nil {
		return
	}
	if cr.TLS != nil && !strings.HasPrefix(strings.ToLower(h.URL), "https:") {
		c.failf(at.key("url"), "must be https, since the credential %s has tls", cr.Name)
	}
	for _, name := range h.parameters {
		if slices.Contains(cr.parameters, name) {
			c.failf(at.key("url"), "has the parameter %.80q, which the credential sets too; remove it", name)
		}
	}
}
