package openid

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/countersign-engine/countersign/domain/catalog"
)

const (
	// fetchTimeout covers discovery and keys together.
	fetchTimeout = 10 * time.Second
	maxDocument  = 512 << 10
)

var errKeysNotSecure = errors.New("an https issuer names a jwks_uri that is not https")

func fetchKeys(transport http.RoundTripper, issuer *catalog.OIDC) (_ keySet, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	client := &http.Client{Transport: bounded{transport}}
	address := issuer.JWKSURL
	if address == "" {
		if address, err = discover(oidc.ClientContext(ctx, client), issuer.Issuer); err != nil {
			return nil, failure("discovery", err)
		}
	}
	document, err := download(ctx, client, address)
	if err != nil {
		return nil, failure("keys", err)
	}
	return parseKeys(document)
}

func discover(ctx context.Context, issuer string) (string, error) {
	provider, err := oidc.NewProvider(ctx, issuer)
	if err != nil {
		return "", err
	}
	var found struct {
		Keys string `json:"jwks_uri"`
	}
	if err := provider.Claims(&found); err != nil {
		return "", err
	}
	if secure(issuer) && !secure(found.Keys) {
		return "", errKeysNotSecure
	}
	return found.Keys, nil
}

func secure(address string) bool { return strings.HasPrefix(strings.ToLower(address), "https:") }

func download(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Cache-Control", "no-cache")
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// failure is fit for the log: it is short, and leaves out the URL, whose query can hold a secret.
func failure(step string, err error) error {
	if located, ok := errors.AsType[*url.Error](err); ok {
		err = located.Err
	}
	return fmt.Errorf("%s: %.300s", step, err.Error())
}

// bounded passes on only an answer of 200, so no redirect is followed, and only so much of its body.
type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("the answer's status is %d", response.StatusCode)
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxDocument)
	return response, nil
}
