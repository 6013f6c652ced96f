//go:build chaos

package chaos

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	// attemptPatience is how long a client waits for one node before it tries the next.
	attemptPatience = 3 * time.Second
	retryPause      = 50 * time.Millisecond
)

// client is one user, who repeats a request under the same key on node after node until one answers.
type client struct {
	*rig
	*rand.Rand
	user, token string
	node        int
}

// signIn returns nil if no node would mint a token.
func (r *rig) signIn(user string, node int, random *rand.Rand) *client {
	c := &client{rig: r, Rand: random, user: user, node: node}
	token, err := ask(c, func(ctx context.Context, api contracts.Client) (contracts.Token, error) {
		return api.As(kioskSecret).MintToken(ctx, contracts.TokenRequest{User: user, TTLSeconds: 86400})
	})
	if c.token = token.Token; err != nil {
		return nil
	}
	return c
}

// ask returns the first answer or refusal that is not an outage.
func ask[T any](c *client, call func(context.Context, contracts.Client) (T, error)) (answer T, err error) {
	for began, attempt := time.Now(), 1; time.Since(began) < harness.Patience && c.t.Context().Err() == nil; attempt++ {
		ctx, cancel := context.WithTimeout(c.t.Context(), attemptPatience)
		answer, err = call(ctx, c.at(c.node, c.token))
		cancel()
		switch code := contracts.CodeOf(err); {
		case err == nil:
			return answer, nil
		case code == contracts.CodeInternal:
			c.told.complain(err)
			return answer, err
		case code != "" && code != contracts.CodeUnavailable && code != contracts.CodeRateLimited:
			c.told.count("refused with " + string(code))
			return answer, err
		}
		c.told.count("repeated on another node")
		if c.node++; attempt%len(c.nodes) == 0 {
			time.Sleep(retryPause)
		}
	}
	c.told.complain(fmt.Errorf("no node answered: %w", err))
	return answer, err
}

// hear is ask for a command, whose state it notes. A refusal can tell a state too.
func (c *client) hear(id string, call func(context.Context, contracts.Client) (contracts.Command, error)) (contracts.Command, bool) {
	command, err := ask(c, call)
	if problem, ok := errors.AsType[*contracts.Problem](err); ok {
		c.told.state(cmp.Or(problem.CommandID, id), problem.State)
	}
	c.told.state(command.CommandID, command.State)
	return command, err == nil
}

// briefly keeps a client from waiting out the lease of a node that has died.
var briefly = contracts.WaitFor(time.Second)

func (c *client) prepare(tool string, o order) (contracts.Command, bool) {
	return c.hear("", func(ctx context.Context, api contracts.Client) (contracts.Command, error) {
		return api.Prepare(ctx, o.Ref, contracts.PrepareRequest{Tool: tool, Arguments: o.json()}, briefly)
	})
}

func (c *client) confirm(prepared contracts.Command, o order, wait contracts.Option) contracts.Command {
	c.told.consent(c.user, prepared.Tool, o.Ref)
	confirmed, _ := c.hear(prepared.CommandID, func(ctx context.Context, api contracts.Client) (contracts.Command, error) {
		return api.Confirm(ctx, prepared.CommandID, prepared.CommandID, contracts.ConfirmRequest{Digest: prepared.Digest}, wait)
	})
	return confirmed
}

// book prepares and confirms, now and then on different nodes.
func (c *client) book(tool string, o order) contracts.Command {
	command, ok := c.prepare(tool, o)
	if !ok {
		return command
	}
	if c.IntN(4) == 0 {
		c.node++
	}
	return c.confirm(command, o, briefly)
}

func (c *client) newOrder() order {
	// Letters alone, since the gateway would mask digits that look like a phone or card number.
	ref := make([]byte, 16)
	for i := range ref {
		ref[i] = byte('a' + c.IntN(26))
	}
	return order{Ref: string(ref), Fate: c.fates[c.IntN(len(c.fates))]}
}

func (o order) json() []byte {
	text, _ := json.Marshal(o) // Strings always encode.
	return text
}
