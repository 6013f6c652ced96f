package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

// A client is one persistent HTTP/1.1 connection. It shares the cores with the
// system under test, so it does without http.Transport's goroutines.
type client struct {
	addr   string
	conn   net.Conn
	in     *bufio.Reader
	out    bytes.Buffer
	answer message // the latest
	// second is for what must be sent while an answer is still arriving.
	second *client
}

type request struct {
	path, token, key, body string
	headers                string // whole lines
}

// dial returns a client that works for the given time, and is closed when ctx ends.
func dial(ctx context.Context, addr string, life time.Duration) (*client, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	return &client{addr: addr, conn: conn, in: bufio.NewReader(conn)}, conn.SetDeadline(time.Now().Add(life))
}

// post leaves the answer in the client.
func (c *client) post(r request, wantStatus int) error {
	_, err := c.conn.Write(c.encode(r))
	if err == nil {
		err = c.answer.read(c.in)
	}
	if err != nil {
		return fmt.Errorf("POST %s: %w", r.path, err)
	}
	if status := c.answer.status(); status != wantStatus {
		return c.refusal(fmt.Sprint("answered ", status))
	}
	return nil
}

// field reads one string of the latest answer, so that a system with fuller answers costs the driver no more.
func (c *client) field(name string) string { return gjson.GetBytes(c.answer.body.Bytes(), name).Str }

// send is for an answer that is a stream.
func (c *client) send(r request) (*http.Response, error) {
	if _, err := c.conn.Write(c.encode(r)); err != nil {
		return nil, err
	}
	return http.ReadResponse(c.in, nil)
}

func (c *client) encode(r request) []byte {
	c.out.Reset()
	c.write("POST ", r.path, " HTTP/1.1\r\nHost: ", c.addr, "\r\nAuthorization: Bearer ", r.token, "\r\n", r.headers)
	if r.key != "" {
		c.write("Idempotency-Key: ", r.key, "\r\n")
	}
	c.write("Content-Type: application/json\r\nContent-Length: ", strconv.Itoa(len(r.body)), "\r\n\r\n", r.body)
	return c.out.Bytes()
}

func (c *client) write(parts ...string) {
	for _, part := range parts {
		c.out.WriteString(part)
	}
}
