package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// downstream is a peer's keep-alive client to the stub.
type downstream struct {
	url    string
	client *http.Client
}

func newDownstream(url string) downstream {
	return downstream{url, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: peerWorkers}}}
}

func (d downstream) write(ctx context.Context, commandID string, arguments json.RawMessage) (json.RawMessage, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.url, bytes.NewReader(arguments))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", commandID)
	response, err := d.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the stub answered %s", response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxBody))
}
