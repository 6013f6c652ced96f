package main

import (
	"bufio"
	"bytes"
	"io"
	"net/http/httputil"
	"strconv"
)

const maxBody = 1 << 20

// A message is an HTTP/1.1 request or answer. Unlike net/http's it keeps no header and reuses its memory, so that
// the driver and the stub leave the cores to the system.
type message struct {
	start []byte // the first line
	body  bytes.Buffer
}

func (m *message) read(in *bufio.Reader) error {
	line, _, err := in.ReadLine()
	if err != nil {
		return err
	}
	m.start = append(m.start[:0], line...)
	m.body.Reset()
	length, chunked, err := readHeaders(in)
	if err != nil {
		return err
	}
	if !chunked {
		_, err = io.CopyN(&m.body, in, min(length, maxBody))
		return err
	}
	if _, err = m.body.ReadFrom(io.LimitReader(httputil.NewChunkedReader(in), maxBody)); err == nil {
		_, _, err = readHeaders(in) // the trailer
	}
	return err
}

func readHeaders(in *bufio.Reader) (length int64, chunked bool, err error) {
	for err == nil {
		var line []byte
		if line, _, err = in.ReadLine(); len(line) == 0 {
			break
		}
		name, value, _ := bytes.Cut(line, []byte(": "))
		chunked = chunked || bytes.EqualFold(name, []byte("Transfer-Encoding"))
		if bytes.EqualFold(name, []byte("Content-Length")) {
			length, err = strconv.ParseInt(string(value), 10, 64)
		}
	}
	return length, chunked, err
}

// status is 0 for what is not an answer.
func (m *message) status() int {
	_, rest, _ := bytes.Cut(m.start, []byte(" "))
	code, _, _ := bytes.Cut(rest, []byte(" "))
	status, _ := strconv.Atoi(string(code))
	return status
}
