package httpapi

import (
	"bytes"
	"io"
	"net/http"

	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/arguments"
)

const maxDiscarded = 32 << 20

var errTooLarge = contracts.NewProblem(contracts.CodeTooLarge, "the request is over 1 MiB")

func malformed(detail string) error {
	return contracts.NewProblem(contracts.CodeMalformedRequest, detail)
}

func readBody(r *http.Request) ([]byte, error) {
	if r.ContentLength > contracts.MaxRequestBytes {
		if r.Header.Get("Expect") == "" && r.ContentLength <= maxDiscarded {
			discard(r.Body)
		}
		return nil, errTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, contracts.MaxRequestBytes+1))
	switch {
	case err != nil:
		return nil, malformed("the body did not arrive whole")
	case len(body) > contracts.MaxRequestBytes:
		discard(r.Body)
		return nil, errTooLarge
	}
	return body, nil
}

// decode reads the body into in, which it leaves zero if there is none. Its errors never quote a value.
func decode[In any](r *http.Request, in *In) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF"))); len(body) == 0 {
		return nil
	}
	if err := arguments.Check(body, contracts.MaxNesting); err != nil {
		return malformed("the body cannot be read: " + err.Error())
	}
	return problem.Unmarshal(body, in)
}

// discard reads on through a body that is too large. Many clients read no answer until they have sent it all,
// and would see a broken connection, which invites a retry, in place of the refusal.
func discard(body io.Reader) { _, _ = io.CopyN(io.Discard, body, maxDiscarded) }
