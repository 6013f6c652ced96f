package catalog

import (
	"cmp"
	"slices"
	"time"

	"github.com/countersign-engine/countersign/domain/expression"
)

// Login is how a credential gets its token, and shows it.
type Login struct {
	// HTTP has the credential without its login, so the request carries all else that the system asks for.
	HTTP             HTTP
	Timeout          time.Duration
	Token, ExpiresIn *expression.Program
	Fields           []Field
	// Rejected is nil when only status 401 means that the token is no longer good.
	Rejected *expression.Program
}

const defaultTokenLife = "300"

var bearerHeader = map[string]string{"Authorization": `"Bearer " + token`}

// login comes after the rest of its credential.
func (c *compiler) login(cr *Credential, entry *LoginEntry, u usage, at position) *Login {
	if entry == nil {
		return nil
	}
	if entry.HTTP.Credential != "" {
		c.failf(at.key("http").key("credential"), "is not for a login, which uses the credential that it is part of; remove it")
	}
	login := &Login{
		HTTP:      c.http(entry.HTTP, u, at.key("http")),
		Timeout:   c.duration(entry.HTTP.Timeout, at.key("http").key("timeout"), callTimeout),
		Token:     c.mapping(entry.Token, at.key("token"), expression.String, u, responseVariable),
		ExpiresIn: c.mapping(cmp.Or(entry.ExpiresIn, defaultTokenLife), at.key("expiresIn"), expression.Scalar, u, responseVariable),
		Rejected:  c.mapping(entry.Rejected, at.key("rejected"), expression.Bool, usage{}, responseVariable),
	}
	c.addCredentialTo(&login.HTTP, new(*cr), at.key("http"))
	c.checkNames(&login.HTTP, at.key("http"))
	if !login.HTTP.Reads(secretsName) && !cr.provesItself() {
		c.failf(at.key("http"), "reads no secret, and a password that is written out would be published; declare it under secrets, and read secrets.KEY")
	}
	headers := entry.Headers
	signatureCarries := slices.ContainsFunc(cr.Signature, carriesToken)
	if len(headers)+len(entry.Query) == 0 && !signatureCarries {
		headers = bearerHeader
	}
	login.Fields = c.fields(cr, headers, entry.Query, at, c.computed(u, tokenVariable))
	if !slices.ContainsFunc(login.Fields, carriesToken) && !signatureCarries {
		c.failf(at, "never uses its token; read token in one of its headers or query parameters")
	}
	return login
}

func carriesToken(f Field) bool { return f.Value.Reads(tokenVariable.Name) }
