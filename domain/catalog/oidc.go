package catalog

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"time"
)

var refreshEvery = span{5 * time.Minute, time.Hour}

// OIDCEntry is a client's oidc section as written.
type OIDCEntry struct {
	Issuer       string       `json:"issuer" doc:"The issuer's URL, exactly as its tokens have it in iss."`
	Audience     string       `json:"audience" doc:"What a token's aud must hold. No two clients may share an issuer and audience."`
	JWKSURL      string       `json:"jwksUrl,omitempty" doc:"Where the issuer's keys are. Default: found by discovery."`
	RefreshEvery string       `json:"refreshEvery,omitempty" doc:"How long fetched keys are trusted before they are fetched again, at most 1h. Default: 5m."`
	Claims       *ClaimsEntry `json:"claims,omitempty" doc:"Which of a token's claims say who acts."`
}

// ClaimsEntry names a token's claims, as written.
type ClaimsEntry struct {
	User       string   `json:"user,omitempty" doc:"The claim that says who acts. Default: sub."`
	Subject    string   `json:"subject,omitempty" doc:"The claim that says whom it is about. Without it, that is the user."`
	Attributes []string `json:"attributes,omitempty" doc:"The claims that become attributes, under their own names."`
}

// OIDC is an issuer whose tokens stand for a client's users.
type OIDC struct {
	Issuer, Audience string
	// JWKSURL is empty when discovery gives it.
	JWKSURL      string
	RefreshEvery time.Duration
	// SubjectClaim is empty when each user acts only for themselves.
	UserClaim, SubjectClaim string
	AttributeClaims         []string
	// Digest covers all of the above.
	Digest [sha256.Size]byte
}

type audience struct{ issuer, name string }

// ClientByAudience finds the client that an issuer's token is meant for. A token that fits two is meant for neither.
func (c *Catalog) ClientByAudience(issuer string, audiences []string) (*Client, bool) {
	var found *Client
	for _, name := range audiences {
		client, ok := c.clientsByAudience[audience{issuer, name}]
		if ok && found != nil && found != client {
			return nil, false
		}
		found = cmp.Or(found, client)
	}
	return found, found != nil
}

func (c *compiler) addOIDC(client *Client, entry *OIDCEntry, at position) {
	if entry == nil {
		return
	}
	claims, claimsAt := cmp.Or(entry.Claims, new(ClaimsEntry)), at.key("claims")
	o := &OIDC{
		Issuer:       c.identityURL(entry.Issuer, at.key("issuer")),
		Audience:     c.filled(entry.Audience, at.key("audience")),
		JWKSURL:      c.identityURL(entry.JWKSURL, at.key("jwksUrl")),
		RefreshEvery: c.duration(entry.RefreshEvery, at.key("refreshEvery"), refreshEvery),
		UserClaim:    cmp.Or(c.filled(claims.User, claimsAt.key("user")), "sub"),
		SubjectClaim: c.filled(claims.Subject, claimsAt.key("subject")),
	}
	if strings.Contains(o.Issuer, "?") {
		c.failf(at.key("issuer"), "must have no query; write it as the tokens have it in iss")
	}
	for i, name := range claims.Attributes {
		o.AttributeClaims = append(o.AttributeClaims, c.filled(name, claimsAt.key("attributes").index(i)))
	}
	fields := append([]string{o.Issuer, o.Audience, o.JWKSURL, o.RefreshEvery.String(), o.UserClaim, o.SubjectClaim}, o.AttributeClaims...)
	o.Digest = sha256.Sum256(c.canonical(map[string][]string{"oidc": fields}, at))

	name := audience{o.Issuer, o.Audience}
	if other, taken := c.catalog.clientsByAudience[name]; taken {
		c.failf(at.key("audience"), "is also that of clients[%d] at this issuer; give each client its own", slices.Index(c.catalog.clients, other))
	}
	client.OIDC, c.catalog.clientsByAudience[name] = o, client
}

func (c *compiler) identityURL(written string, at position) string {
	if written == "" {
		return ""
	}
	address := c.expand(written, at)
	switch parsed, fault := parseURL(address); {
	case fault != "":
		c.failf(at, "must be an http or https URL such as https://login.example, with no space, brace, # or user name")
	case c.warnIfRefused(parsed, at):
	case parsed.Scheme == "http" && !loopback(parsed.Hostname()):
		c.warnf(at, "is not https, so whoever is on the way can sign in as anybody; use https")
	}
	return address
}
