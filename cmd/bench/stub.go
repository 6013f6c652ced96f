package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"
)

const anyLoopbackPort = "127.0.0.1:0"

const (
	// At codedPath the stub answers as a system that puts a code in its body.
	codedPath = "/coded"
	// Under modelPath it is a stand-in provider in the OpenAI wire format.
	modelPath = "/model"
)

var (
	stubAnswer  = cannedAnswer("application/json", `{"bookingId":"b-1"}`)
	codedAnswer = cannedAnswer("application/json", `{"code":0,"msg":"ok","data":{"bookingId":"b-1"}}`)
	modelAnswer = cannedAnswer("text/event-stream",
		chunk(`{"content":"The respiratory clinic has four free slots tomorrow morning."}`, `"stop"`)+"data: [DONE]\n\n")
)

func cannedAnswer(contentType, body string) []byte {
	return fmt.Appendf(nil, "HTTP/1.1 200 OK\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s", contentType, len(body), body)
}

// The stub is the downstream system: it counts writes and accepts them all.
// Like the client, it works on bare connections to leave the cores to others.
type stub struct {
	listener net.Listener
	delay    time.Duration

	mu     sync.Mutex
	counts stubCounts
	booked []bool // by slot
}

type stubCounts struct {
	writes, distinct, answered, mostAtOnce int64
}

func startStub(delay time.Duration) (*stub, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return nil, err
	}
	s := &stub{listener: listener, delay: delay}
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
		if _, err := conn.Write(s.answer(&request)); err != nil {
			return
		}
	}
}

func (s *stub) answer(request *message) []byte {
	if bytes.Contains(request.start, []byte(modelPath)) {
		return modelAnswer
	}
	if bytes.HasPrefix(request.start, []byte("POST ")) {
		s.record(request.body.Bytes())
		time.Sleep(s.delay)
		s.mu.Lock()
		s.counts.answered++
		s.mu.Unlock()
	}
	if bytes.Contains(request.start, []byte(codedPath)) {
		return codedAnswer
	}
	return stubAnswer
}

// record tells writes apart by their slot, which is the command's number.
func (s *stub) record(body []byte) {
	_, rest, _ := bytes.Cut(body, []byte(`"`+slotPrefix))
	digits, _, _ := bytes.Cut(rest, []byte(`"`))
	slot, err := strconv.ParseUint(string(digits), 10, 30)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts.writes++
	s.counts.mostAtOnce = max(s.counts.mostAtOnce, s.counts.writes-s.counts.answered)
	if err != nil {
		return
	}
	if short := int(slot) + 1 - len(s.booked); short > 0 {
		s.booked = append(s.booked, make([]bool, short)...)
	}
	if !s.booked[slot] {
		s.booked[slot] = true
		s.counts.distinct++
	}
}

func (s *stub) seen() stubCounts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}
