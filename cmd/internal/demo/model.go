package demo

import (
	"errors"
	"net/url"

	"github.com/countersign-engine/countersign/domain/catalog"
)

// Model is an OpenAI-style model. Without a URL, the stand-in plays it.
type Model struct {
	URL, Name, Key string
}

// Check names the flag at fault, and quotes no value, since that can hold a secret.
func (m Model) Check() error {
	address, err := url.Parse(m.URL)
	switch {
	case (m.URL == "") != (m.Name == ""):
		return errors.New("--model-url and --model go together; give both, or neither for the stand-in")
	case m.URL == "":
		return nil
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" || address.User != nil || address.RawQuery != "":
		return errors.New("--model-url must be an http or https URL with no user name or query, such as https://models.example/v1")
	case m.Key != "" && !catalog.FitsHeader(m.Key):
		return errors.New("--model-key holds a line end or a control character")
	}
	return nil
}

func (m Model) host() string {
	address, err := url.Parse(m.URL)
	if err != nil {
		return ""
	}
	return address.Hostname()
}
