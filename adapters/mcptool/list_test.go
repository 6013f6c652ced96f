package mcptool_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestAListThatCannotBeReadToItsEndIsAnError(t *testing.T) {
	t.Parallel()
	for want, answer := range map[string]string{
		"the same cursor twice":  result(`{"tools":[{"name":"a"}],"nextCursor":"again"}`),
		"not a list of tools":    result(`{"tools":"a"}`),
		"error -32601: No tools": protocolError("-32601", "No tools"),
	} {
		s := newServer(t, echo)
		s.instead.Store("tools/list", script{http.StatusOK, answer})
		if tools, err := s.binding.List(t.Context(), s.request(t, usualCall)); tools != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %s, %v, want %s", tools, err, want)
		}
		s.expectRequests(t, http.MethodDelete, 1)
	}
}
