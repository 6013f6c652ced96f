package main

import (
	"bufio"
	"bytes"
	"net"
	"strconv"
	"sync"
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

	mu               sync.Mutex
	writes, distinct int64
	booked           []bool // by slot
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
	var request message
	for in := bufio.NewReader(conn); request.read(in) == nil; {
		if bytes.HasPrefix(request.start, []byte("POST ")) {
			s.record(request.body.Bytes())
		}
		answer := stubAnswer
		if bytes.Contains(request.start, []byte(codedPath)) {
			answer = codedAnswer
		}
		if _, err := conn.Write(answer); err != nil {
			return
		}
	}
}

// record tells writes apart by their slot, which is the command's number.
func (s *stub) record(body []byte) {
	_, rest, _ := bytes.Cut(body, []byte(`"`+slotPrefix))
	digits, _, _ := bytes.Cut(rest, []byte(`"`))
	slot, err := strconv.ParseUint(string(digits), 10, 30)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes++
	if err != nil {
		return
	}
	if short := int(slot) + 1 - len(s.booked); short > 0 {
		s.booked = append(s.booked, make([]bool, short)...)
	}
	if !s.booked[slot] {
		s.booked[slot] = true
		s.distinct++
	}
}

func (s *stub) count() (writes, distinct int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writes, s.distinct
}
