package main

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
)

const anyLoopbackPort = "127.0.0.1:0"

var stubAnswer = []byte("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 19\r\n\r\n" + `{"bookingId":"b-1"}`)

// At codedPath the stub answers as a system that puts a code in its body.
const codedPath = "/coded"

var codedAnswer = []byte("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 48\r\n\r\n" + `{"code":0,"msg":"ok","data":{"bookingId":"b-1"}}`)

// The stub is the downstream system: it counts writes and accepts them all.
// Like the client, it works on bare connections to leave the cores to others.
type stub struct {
	listener net.Listener
	writes   atomic.Int64
}

func startStub() (*stub, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return nil, err
	}
	s := &stub{listener: listener}
	go s.accept()
	return s, nil
}

func (s *stub) url() string { return "http://" + s.listener.Addr().String() + "/bookings" }

// close leaves open connections to end with the processes that made them.
func (s *stub) close() error { return s.listener.Close() }

func (s *stub) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		go s.serve(conn)
	}
}

func (s *stub) serve(conn net.Conn) {
	defer conn.Close()
	in := bufio.NewReader(conn)
	for {
		r, err := http.ReadRequest(in)
		if err != nil {
			return
		}
		if _, err := io.Copy(io.Discard, io.LimitReader(r.Body, maxBody)); err != nil {
			return
		}
		if r.Method == http.MethodPost {
			s.writes.Add(1)
		}
		answer := stubAnswer
		if strings.HasSuffix(r.URL.Path, codedPath) {
			answer = codedAnswer
		}
		if _, err := conn.Write(answer); err != nil {
			return
		}
	}
}
