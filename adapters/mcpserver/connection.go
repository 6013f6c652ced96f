package mcpserver

import (
	"context"
	"crypto/rand"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// connection is a session's mcp.Transport. It hands the SDK messages that are decoded already, where the SDK's own
// HTTP transport would decode each four times more, into 32 KiB apiece.
type connection struct {
	id       string
	incoming chan jsonrpc.Message
	closed   chan struct{}
	closing  sync.Once

	mu sync.Mutex
	// unanswered holds a call until the SDK answers it, even if its host has hung up, so that no answer can
	// reach a later request with the same id.
	unanswered map[jsonrpc.ID]*call
}

func newConnection() *connection {
	return &connection{id: rand.Text(), incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), unanswered: map[jsonrpc.ID]*call{}}
}

func (c *connection) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *connection) SessionID() string { return c.id }

func (c *connection) Close() error {
	c.closing.Do(func() { close(c.closed) })
	return nil
}

func (c *connection) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case m := <-c.incoming:
		return m, nil
	case <-c.closed:
		return nil, io.EOF
	}
}

// Write does not report a host that has hung up, since any error ends the session's other calls too.
func (c *connection) Write(ctx context.Context, m jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(m)
	if err != nil {
		return err
	}
	if response, ok := m.(*jsonrpc.Response); ok {
		if answered := c.take(response.ID); answered != nil {
			answered.answer <- data
		}
	} else if q, ok := ctx.Value(questionKey{}).(question); ok && q.reply.interject(frame(data)) != nil {
		q.withdraw()
	}
	return nil
}

func (c *connection) deliver(m jsonrpc.Message) error {
	select {
	case c.incoming <- m:
		return nil
	case <-c.closed:
		return errNoSession
	}
}

// expect reports false if the id is that of another call.
func (c *connection) expect(id jsonrpc.ID, awaiting *call) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unanswered[id] != nil {
		return false
	}
	c.unanswered[id] = awaiting
	return true
}

func (c *connection) take(id jsonrpc.ID) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	answered := c.unanswered[id]
	delete(c.unanswered, id)
	return answered
}
