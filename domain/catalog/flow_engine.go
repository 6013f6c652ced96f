package catalog

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/domain/expression"
)

const (
	authorization = "Authorization"
	// minDelegationKey is the size of HS256's digest, in bytes.
	minDelegationKey = 32
)

// FlowEngine is a workflow engine that speaks Flowable's REST API.
type FlowEngine struct {
	// Account is the service account's name, or the issuer of delegated tokens.
	Account string
	// Delegation is nil when the service account acts for every user.
	Delegation *Delegation
	// User gives the user's id in the engine.
	User *expression.Program

	root                              HTTP
	timeout, statusEvery, absentAfter time.Duration
	// policy is the entry without what an operator must be able to tune.
	policy FlowEngineEntry
}

// Delegation is how a user's identity is signed for a flow service.
type Delegation struct {
	Key      []byte
	Audience string
	// Claims is nil unless the catalog gives it.
	Claims *expression.Program
}

// Endpoint returns the engine's root for one request. A token is given only under delegation.
func (e *FlowEngine) Endpoint(method, token string) *HTTP {
	h := e.root
	if h.Method = method; token != "" {
		h.Credential = authorised(h.Credential, "Bearer", token)
	}
	return &h
}

// authorised returns a copy of the credential, which may be nil, that also sets Authorization.
func authorised(base *Credential, scheme, secret string) *Credential {
	cr := *cmp.Or(base, new(Credential))
	cr.Fixed = append(slices.Clip(cr.Fixed), Field{Name: authorization, Text: scheme + " " + secret})
	cr.Hidden = cr.Hidden.With(secret)
	return &cr
}

func (c *compiler) addFlowEngine(entry FlowEngineEntry, at position) {
	name := scopedName{c.id(entry.Tenant, at.key("tenant")), c.id(entry.Name, at.key("name"))}
	e := &FlowEngine{
		User:        c.expression(cmp.Or(entry.User, "user"), at.key("user"), expression.Scalar, personVariables),
		root:        c.http(HTTPEntry{URL: entry.URL, Credential: entry.Credential}, usage{tenant: name.tenant, method: methodGet}, at),
		timeout:     c.duration(entry.Timeout, at.key("timeout"), callTimeout),
		statusEvery: c.duration(entry.StatusEvery, at.key("statusEvery"), statusEvery),
		absentAfter: c.duration(entry.AbsentAfter, at.key("absentAfter"), absentAfter),
	}
	if len(e.root.Parts) > 1 || strings.Contains(e.root.URL, "?") {
		c.failf(at.key("url"), "must be the root of the REST API, with no query or placeholder")
	}
	switch {
	case (entry.ServiceAccount == nil) == (entry.Delegation == nil):
		c.failf(at, "must say who acts; give either serviceAccount or delegation")
	case entry.Delegation != nil:
		c.addDelegation(e, *entry.Delegation, at)
	default:
		c.addServiceAccount(e, *entry.ServiceAccount, at.key("serviceAccount"))
	}
	if c.flowEngines[name] != nil {
		c.failf(at.key("name"), "%q is already the name of a flow engine in this tenant; rename one", entry.Name)
	}
	entry.Timeout, entry.StatusEvery, entry.AbsentAfter = "", "", ""
	e.policy, c.flowEngines[name] = entry, e
}

func (c *compiler) addServiceAccount(e *FlowEngine, entry ServiceAccountEntry, at position) {
	e.Account = c.expand(entry.User, at.key("user"))
	switch {
	case strings.Contains(e.Account, ":"):
		c.failf(at.key("user"), "holds a colon, which HTTP Basic cannot carry; use another account")
	case entry.Password == "" && e.root.Credential == nil:
		c.failf(at.key("password"), "is required, unless the engine has a credential; add it")
	case entry.Password == "":
	case e.root.AllowsHeader(authorization) != nil:
		c.failf(at.key("password"), "cannot go with a credential that sets Authorization; keep one of them")
	default:
		password := c.fromEnvironment(entry.Password, at.key("password"))
		e.root.Credential = authorised(e.root.Credential, "Basic", base64.StdEncoding.EncodeToString([]byte(e.Account+":"+password)))
	}
}

// addDelegation leaves the engine no static secret that a request could fall back on.
func (c *compiler) addDelegation(e *FlowEngine, entry DelegationEntry, engine position) {
	at := engine.key("delegation")
	e.Account = cmp.Or(c.expand(entry.Issuer, at.key("issuer")), "countersign")
	e.Delegation = &Delegation{
		Key:      []byte(c.fromEnvironment(entry.Key, at.key("key"))),
		Audience: c.expand(entry.Audience, at.key("audience")),
		Claims:   c.expression(entry.Claims, at.key("claims"), expression.Object, personVariables),
	}
	if len(e.Delegation.Key) < minDelegationKey {
		c.failf(at.key("key"), "is under %d bytes, so one token could give it away; make one with `openssl rand -hex 32`", minDelegationKey)
	}
	if cr := e.root.Credential; cr != nil && (len(cr.Fixed)+len(cr.Signature) > 0 || cr.Login != nil || cr.Webhook != nil) {
		c.failf(engine.key("credential"), "may hold only tls under delegation, so that no request rests on a static secret; remove the rest")
	}
}
