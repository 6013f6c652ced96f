package hospital

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
)

const maxBody = 16 << 10

// reply is an answer that has been decided but not yet sent.
type reply struct {
	status int
	body   json.RawMessage
}

// refusal is the error for a request that had no effect. Its status is a 4xx
// other than 408, which the protocol reads as a certain failure.
type refusal struct {
	status int
	Refusal
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, code, message string) error {
	return &refusal{status, Refusal{Code: code, Message: message}}
}

func malformed(message string) error {
	return refuse(http.StatusBadRequest, "MALFORMED_REQUEST", message)
}

func replyWith[T any](answer T, err error) reply {
	if err == nil {
		return newReply(http.StatusOK, answer)
	}
	if r, ok := errors.AsType[*refusal](err); ok {
		return newReply(r.status, r.Refusal)
	}
	return serverError
}

func newReply[T any](status int, answer T) reply {
	body, _ := json.Marshal(answer) // This package's own types always have a JSON form.
	return reply{status, body}
}

var serverError = newReply(http.StatusInternalServerError, Refusal{Code: "INTERNAL", Message: "Something went wrong."})

func (r reply) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(r.body) // fails only when the caller has left
}

// decode reads the body to its end, because only then does net/http watch for
// the caller leaving.
func decode[T any](r *http.Request) (T, error) {
	var request T
	body, err := io.ReadAll(r.Body)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return request, refuse(http.StatusRequestEntityTooLarge, "TOO_LARGE", "The body is too large.")
	}
	if err != nil || json.Unmarshal(body, &request) != nil {
		return request, malformed("The body is not the JSON object expected.")
	}
	return request, nil
}

// route serves a request whose body is an In.
func route[In, Out any](handle func(*http.Request, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var answer Out
		request, err := decode[In](r)
		if err == nil {
			answer, err = handle(r, request)
		}
		replyWith(answer, err).send(w)
	}
}
