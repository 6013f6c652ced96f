package main

import (
	"fmt"
	"net/http"
	"strconv"
)

const stateSucceeded = "SUCCEEDED"

// commandAnswer is the part of a command that the driver reads.
type commandAnswer struct {
	CommandID string `json:"commandId"`
	Digest    string `json:"digest"`
	State     string `json:"state"`
}

func prepare(c *client, token string, n int64) (prepared commandAnswer, err error) {
	id := strconv.FormatInt(n, 10)
	err = c.post(request{
		path:  "/v2/commands",
		token: token,
		key:   "bench-prepare-" + id,
		body:  `{"tool":"book","arguments":{"slotId":"slot-` + id + `"}}`,
	}, http.StatusCreated, &prepared)
	return prepared, err
}

// prepareAndConfirm is one L2 command.
func prepareAndConfirm(c *client, token string, n int64) error {
	prepared, err := prepare(c, token, n)
	if err != nil {
		return err
	}
	var confirmed commandAnswer
	err = c.post(request{
		path:  "/v2/commands/" + prepared.CommandID + "/confirm",
		token: token,
		key:   "bench-confirm-" + strconv.FormatInt(n, 10),
		body:  `{"digest":"` + prepared.Digest + `"}`,
	}, http.StatusOK, &confirmed)
	if err == nil && confirmed.State != stateSucceeded {
		return fmt.Errorf("a command did not succeed: %.500s", c.answer.Bytes())
	}
	return err
}
