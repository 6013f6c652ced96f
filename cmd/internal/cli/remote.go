package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
)

type serverFlags struct {
	URL   string `default:"http://127.0.0.1:8080" help:"The engine's address."`
	Token string `required:"" help:"A client's secret or a user's token. The variable keeps it out of the process list."`
}

// AfterApply quotes neither value, since either can hold a secret.
func (f serverFlags) AfterApply() error {
	if _, ok := httpURL(f.URL); !ok {
		return errors.New("--url must be an http or https URL, such as http://127.0.0.1:8080")
	}
	if strings.ContainsFunc(f.client().Credential, unicode.IsControl) {
		return errors.New("--token holds a line end or a control character")
	}
	return nil
}

func httpURL(text string) (*url.URL, bool) {
	address, err := url.Parse(text)
	return address, err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

// explain names the flag to look at, where a call's error does not.
func (f serverFlags) explain(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the engine (%w); check that it is running, and --url", failed.Err)
	}
	refusal, ok := errors.AsType[*contracts.Problem](err)
	switch {
	case !ok, refusal.Code == contracts.CodeNotFound:
		return fmt.Errorf("%w; check --url", err)
	case refusal.Code == contracts.CodeUnauthenticated:
		return fmt.Errorf("%w; check --token", err)
	default:
		return err
	}
}

func (f serverFlags) client() contracts.Client {
	return contracts.Client{URL: f.URL, Credential: strings.TrimSpace(f.Token)}
}

// eachPage calls read with each cursor that it returns, until that is empty.
func eachPage(read func(cursor string) (next string, err error)) error {
	for cursor := ""; ; {
		next, err := read(cursor)
		if err != nil || next == "" {
			return err
		}
		if next == cursor {
			return errors.New("the server gave the same page twice; check any cache in front of it")
		}
		cursor = next
	}
}

func printJSON[T any](value T) error {
	text, err := json.Marshal(value)
	if err == nil {
		_, err = fmt.Println(display.Line(string(text)))
	}
	return err
}
