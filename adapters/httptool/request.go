package httptool

import (
	"bytes"
	"context"
	"encoding/hex"
	"io"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

func (c call) stamp(now time.Time) toolcall.Stamp {
	stamp := toolcall.Stamp{Now: now, Token: c.token}
	if c.Endpoint.Credential != nil {
		nonce := uuid.New()
		stamp.Nonce = hex.EncodeToString(nonce[:])
	}
	return stamp
}

func (c call) request(ctx context.Context, m toolcall.Message) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, m.Method, m.URL, bytes.NewReader(m.Body))
	if err != nil {
		return nil, err
	}
	if request.Header = m.Header; c.Kind == toolcall.Write && !sabotage.Off(sabotage.NoResend) {
		forbidReplay(request, m.Body)
	}
	return request, nil
}

// forbidReplay gives the request a body that can be read only once. The transport would resend a GET, or anything
// with an Idempotency-Key, if it could read the body again or knew it to be empty.
func forbidReplay(request *http.Request, body []byte) {
	request.Body, request.GetBody = io.NopCloser(bytes.NewReader(body)), nil
	if len(body) > 0 {
		return
	}
	// A body of unknown length would go in chunks, which older servers refuse. The transport passes on a length
	// that is not spelt as its own.
	request.TransferEncoding = []string{"identity"}
	if request.Method != http.MethodGet {
		request.Header["content-length"] = []string{"0"} //nolint:staticcheck // The spelling is the point.
	}
}
