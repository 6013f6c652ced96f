package command

import (
	"crypto/subtle"
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

// nudgeAfter is how long a confirmed command may sit before the sweep publishes it again.
const nudgeAfter = 3 * time.Second

var writeScopes = []catalog.Scope{catalog.ScopeCommands}

// ToWrite is what a principal needs in order to prepare, confirm or reject, beside the tool's grant.
var ToWrite = identity.Need{Scope: catalog.ScopeCommands, User: true}

// Prepare creates the command.
type Prepare struct {
	Preparation Preparation
	ExpiresAt   time.Time
}

func (p Prepare) decide(Command, time.Time) (event.Event, error) {
	p.Preparation.Header = header(Prepared, p.ExpiresAt)
	return &p.Preparation, nil
}

// Confirm consents to the command. Repeating it under the same key has no effect.
type Confirm struct {
	Key, Digest, Channel, Words string
	By                          *identity.Principal
	Authority                   identity.Authority
}

func (i Confirm) decide(c Command, now time.Time) (event.Event, error) {
	if c.State == None {
		return nil, notPending(c)
	}
	matches := subtle.ConstantTimeCompare([]byte(i.Digest), []byte(c.Preparation.Digest)) == 1
	switch repeated := c.Confirmation != nil && c.Confirmation.Key == i.Key; {
	case repeated && matches:
		return nil, nil
	case repeated:
		return nil, ErrKeyReused
	case c.State != Prepared:
		return nil, notPending(c)
	case !matches:
		return nil, ErrDigestMismatch
	}
	tool, err := c.permitted(i.Authority, i.By)
	if err != nil {
		return nil, err
	}
	return &Confirmation{
		Header: header(Confirmed, now.Add(min(nudgeAfter, tool.StartWithin))),
		Key:    i.Key, Digest: i.Digest, Channel: i.Channel, StartBy: now.Add(tool.StartWithin), By: i.By.Actor,
		Content: Consent{User: i.By.User, Summary: c.Preparation.Content.Summary, Words: i.Words},
	}, nil
}

// permitted returns the tool if it is still the one that was prepared, and the principal may still use it.
func (c Command) permitted(authority identity.Authority, p *identity.Principal) (*catalog.Tool, error) {
	if err := authority.Authorize(p, ToWrite); err != nil {
		return nil, err
	}
	if c.Erased() {
		return nil, ErrErased
	}
	if tool, ok := authority.Catalog.Tool(c.Tenant, c.Preparation.Tool); !ok || tool.Digest != c.Preparation.ToolDigest {
		return nil, ErrPolicyChanged
	}
	return authority.Tool(p, c.Preparation.Tool)
}

// Reject declines the command. Rejecting it again has no effect.
type Reject struct {
	Reason, Channel string
	By              *identity.Principal
}

func (i Reject) decide(c Command, _ time.Time) (event.Event, error) {
	if c.State == Rejected {
		return nil, nil
	}
	if c.State != Prepared {
		return nil, notPending(c)
	}
	return &Rejection{
		Header: header(Rejected, time.Time{}), Channel: i.Channel, By: i.By.Actor,
		Content: Objection{User: i.By.User, Reason: i.Reason},
	}, nil
}

func notPending(c Command) error {
	if c.State == Expired {
		return ErrExpired
	}
	return &NotPendingError{State: c.State}
}
