// Package egresstest gives tests a loopback address that refuses connections.
package egresstest

import (
	"net"
	"testing"
)

// DeadAddress returns an address whose listener has been closed. A connection that stays open until the test
// ends keeps the port from being given to anybody else.
func DeadAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	keep := func(conn net.Conn, err error) {
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
	}
	keep(net.Dial("tcp", listener.Addr().String()))
	keep(listener.Accept())
	return listener.Addr().String()
}
