package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	headerName = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
	// enginesHeaders carry the caller's identity, or frame the request.
	enginesHeaders = regexp.MustCompile(`^((countersign|webhook|proxy)-.*|content-(type|length|encoding)|idempotency-key|traceparent|` +
		`user-agent|accept-encoding|host|connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect)$`)
)

// HeaderKey is the same for names that some server takes for the same header.
func HeaderKey(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "-")) }

// FitsHeader reports whether a header can carry the value unchanged.
func FitsHeader(value string) bool {
	return !strings.ContainsFunc(value, unicode.IsControl) && strings.Trim(value, " ") == value
}

func checkHeaderName(name string) error {
	switch {
	case !headerName.MatchString(name):
		return fmt.Errorf("%.80q is not a header's name; use ASCII letters, digits and -", name)
	case enginesHeaders.MatchString(HeaderKey(name)):
		return fmt.Errorf("the header %s is the engine's own; remove it", name)
	}
	return nil
}

// AllowsHeader returns an error unless the endpoint's headers may set the one of that name.
func (h *HTTP) AllowsHeader(name string) error {
	if h.Credential != nil && slices.Contains(h.Credential.headers, HeaderKey(name)) {
		return fmt.Errorf("the header %s is set by the credential; remove it", name)
	}
	return checkHeaderName(name)
}

// AllowsParameter returns an error unless the endpoint's query may set the parameter of that name.
func (h *HTTP) AllowsParameter(name string) error {
	if slices.Contains(h.parameters, name) || h.Credential != nil && slices.Contains(h.Credential.parameters, name) {
		return fmt.Errorf("the parameter %.80q is already set by the URL or the credential; remove it", name)
	}
	return nil
}
