package httpapi

import (
	"bytes"
	"io"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/domain/identity"
)

// admit takes the request's share of the node, until release.
func (a *API) admit(x *exchange, p *identity.Principal) (err error) {
	x.leave, err = x.admit(func(size int64) (func(), error) { return a.Gate.Admit(p, size) })
	return err
}

// admit reads on through the body of a request that it turns away, so that the client gets to see the refusal.
func (x *exchange) admit(take func(size int64) (func(), error)) (leave func(), err error) {
	if x.ContentLength < 0 {
		if leave, err = take(0); err == nil {
			x.measure()
			leave()
		}
	}
	if err == nil {
		leave, err = take(x.ContentLength)
	}
	if err != nil && x.Header.Get("Expect") == "" {
		discard(x.Body)
	}
	return leave, err
}

// measure finds the length of a small body that came without one.
func (x *exchange) measure() {
	head, err := io.ReadAll(io.LimitReader(x.Body, access.BytesPerPlace))
	size := int64(len(head))
	if err != nil || size == access.BytesPerPlace {
		size = -1
	}
	x.replaceBody(io.MultiReader(bytes.NewReader(head), x.Body), size)
}

// replaceBody works on a copy, since a handler may not change the server's own request.
func (x *exchange) replaceBody(body io.Reader, size int64) {
	x.Request = x.WithContext(x.Context())
	x.Body, x.ContentLength = io.NopCloser(body), size
}
