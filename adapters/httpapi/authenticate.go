package httpapi

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
)

// authenticate reads the body first only if a signature covers it, and then leaves it to be read again.
func (a *API) authenticate(x *exchange) (*identity.Principal, error) {
	signature, signed := contracts.ParseSignature(x.Header.Get("Authorization"))
	if !signed {
		return a.Gate.Authenticate(x.Context(), bearer(x.Request))
	}
	leave, err := a.admit(x.Request, nil)
	if err != nil {
		return nil, err
	}
	defer leave()
	body, err := readBody(x.Request)
	if err != nil {
		return nil, err
	}
	// A handler may not change the server's own request, so this is a copy.
	x.Request = x.WithContext(x.Context())
	x.Body = io.NopCloser(bytes.NewReader(body))
	return a.Gate.AuthenticateSigned(x.Context(), signature, contracts.Message{Method: x.Method, Target: x.URL.RequestURI(), Body: body})
}

// admit reads on through the body of a request that it turns away, so that the client gets to see the refusal.
func (a *API) admit(r *http.Request, p *identity.Principal) (leave func(), err error) {
	if leave, err = a.Gate.Admit(p, r.ContentLength); err != nil && r.Header.Get("Expect") == "" {
		discard(r.Body)
	}
	return leave, err
}

func bearer(r *http.Request) string {
	scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(credential)
}
