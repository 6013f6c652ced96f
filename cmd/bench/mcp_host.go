package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/countersign-engine/countersign/contracts"
)

// usualAnswer is room for a page of a search, so that the driver reads every answer into one buffer.
const usualAnswer = 32 << 10

// A host speaks MCP on the driver's bare connections.
type host struct {
	// sessions is by token, and is filled before any load.
	sessions map[string]string
}

// rpcMessage is the part of a message that the driver reads.
type rpcMessage struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Result struct {
		Content contracts.CapabilityResult `json:"structuredContent"`
	} `json:"result"`
}

func (h *host) greet(c *client, token string) error {
	response, err := h.send(c, token, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"`+contracts.MCPVersion+
		`","capabilities":{"elicitation":{}},"clientInfo":{"name":"bench","version":"1"}}}`)
	if err != nil {
		return err
	}
	h.sessions[token] = response.Header.Get("Mcp-Session-Id")
	if err := response.Body.Close(); err != nil {
		return err
	}
	return h.tell(c, token, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
}

func (h *host) read(c *client, token string, n int64) error {
	return h.call(c, token, n, contracts.CapabilityInvoke, fmt.Sprintf(`{"capabilityCode":"book","arguments":{"slotId":"slot-%d"}}`, n), "bookingId")
}

func (h *host) write(c *client, token string, n int64) error {
	input := fmt.Sprintf(`{"capabilityCode":"book","arguments":{"slotId":"slot-%d"},"idempotencyKey":"bench-%[1]d"}`, n)
	return h.call(c, token, n, contracts.CapabilityInvoke, input, "bookingId")
}

func (h *host) search(c *client, token string, n int64) error {
	ward := n % searchedTools
	return h.call(c, token, n, contracts.CapabilitySearch, fmt.Sprintf(`{"query":"book appointments 预约门诊 %d"}`, ward), fmt.Sprintf(`"book_ward_%d"`, ward))
}

// call accepts any question, on the client's second connection, and fails unless the result has the wanted text.
func (h *host) call(c *client, token string, n int64, tool, input, want string) error {
	response, err := h.send(c, token, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, n, tool, input))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	c.answer.body.Grow(usualAnswer)
	lines := bufio.NewScanner(response.Body)
	for lines.Buffer(c.answer.body.AvailableBuffer(), maxBody); lines.Scan() && err == nil; {
		data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		var m rpcMessage
		switch {
		case !isData:
		case json.Unmarshal(data, &m) == nil && m.Method == "elicitation/create":
			err = h.tell(c.second, token, `{"jsonrpc":"2.0","id":`+string(m.ID)+`,"result":{"action":"accept","content":{"confirm":true}}}`)
		case bytes.Contains(m.Result.Content.Result, []byte(want)):
			return nil
		default:
			return fmt.Errorf("%s did not succeed: %.500s", tool, data)
		}
	}
	return cmp.Or(err, io.ErrUnexpectedEOF)
}

func (h *host) tell(c *client, token, message string) error {
	response, err := h.send(c, token, message)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func (h *host) send(c *client, token, message string) (*http.Response, error) {
	headers := "Accept: application/json, text/event-stream\r\n"
	if session := h.sessions[token]; session != "" {
		headers += "Mcp-Protocol-Version: " + contracts.MCPVersion + "\r\nMcp-Session-Id: " + session + "\r\n"
	}
	response, err := c.send(request{path: "/mcp", token: token, headers: headers, body: message})
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("POST /mcp answered %s", response.Status)
	}
	return response, err
}
