package httpapi

import (
	"bytes"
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
	leave, err := x.admit(func(size int64) (func(), error) {
		return a.Gate.AdmitUnproved(signature.Tenant, signature.Client, size)
	})
	if err != nil {
		return nil, err
	}
	defer leave()
	body, err := readBody(x.Request)
	if err != nil {
		return nil, err
	}
	x.replaceBody(bytes.NewReader(body), int64(len(body)))
	return a.Gate.AuthenticateSigned(x.Context(), signature, contracts.Message{Method: x.Method, Target: x.URL.RequestURI(), Body: body})
}

func bearer(r *http.Request) string {
	scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(credential)
}
