package cli

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/countersign-engine/countersign/adapters/otlp"
)

const tracesPath = "/v1/traces"

type collectorFlags struct {
	OTLPEndpoint string `name:"otlp-endpoint" placeholder:"URL" help:"Send OpenTelemetry spans to this OTLP/HTTP collector, such as http://127.0.0.1:4318."`
	OTLPHeaders  string `name:"otlp-headers" placeholder:"NAME=VALUE,..." help:"Headers for the collector. The variable keeps them out of the process list."`
}

var (
	headerPair = regexp.MustCompile(`^\s*([\w-]+)\s*=\s*(.*?)\s*$`)
	printable  = regexp.MustCompile(`^[ -~]*$`)
)

// collector is nil if there is none. Its errors quote neither flag, since either can hold a secret.
func (f collectorFlags) collector() (*otlp.Collector, error) {
	if f.OTLPEndpoint == "" {
		return nil, nil
	}
	address, ok := httpURL(f.OTLPEndpoint)
	if !ok || address.User != nil {
		return nil, errors.New("--otlp-endpoint must be an http or https URL with no password, such as http://127.0.0.1:4318")
	}
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), tracesPath) + tracesPath
	header := http.Header{}
	for pair := range strings.FieldsFuncSeq(f.OTLPHeaders, func(r rune) bool { return r == ',' }) {
		text, err := url.PathUnescape(pair)
		found := headerPair.FindStringSubmatch(text)
		if err != nil || found == nil || !printable.MatchString(found[2]) {
			return nil, errors.New("--otlp-headers must be NAME=VALUE pairs between commas, with %2C for a comma in a value")
		}
		header.Add(found[1], found[2])
	}
	return &otlp.Collector{URL: address, Header: header, Transport: http.DefaultTransport}, nil
}
