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
	body, err := readBody(x.Request)
	if err != nil {
		return nil, err
	}
	// A handler may not change the server's own request, so this is a copy.
	x.Request = x.WithContext(x.Context())
	x.Body = io.NopCloser(bytes.NewReader(body))
	return a.Gate.AuthenticateSigned(x.Context(), signature, contracts.Message{Method: x.Method, Target: x.URL.RequestURI(), Body: body})
}

func bearer(r *http.Request) string {
	scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(credential)
}
