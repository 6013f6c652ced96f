package main

import (
	"crypto/rand"
	"net/http"
	"strconv"
)

// A level is a tool's risk.
type level string

const l0, l1, l2 level = "L0", "L1", "L2"

const (
	stateSucceeded = "SUCCEEDED"
	slotPrefix     = "slot-"
)

// keyPrefix keeps this run's idempotency keys apart from those in a store that was kept.
var keyPrefix = rand.Text()[:10] + "-"

func prepare(c *client, token, tool string, n int64) error {
	id := strconv.FormatInt(n, 10)
	return c.post(request{
		path:  "/v2/commands",
		token: token,
		key:   keyPrefix + "prepare-" + id,
		body:  `{"tool":"` + tool + `","arguments":{"slotId":"` + slotPrefix + id + `"}}`,
	}, http.StatusCreated)
}

// runAtOnce is one L1 command.
func runAtOnce(c *client, token string, n int64) error { return runTool(c, token, "book", n) }

func runTool(c *client, token, tool string, n int64) error {
	if err := prepare(c, token, tool, n); err != nil {
		return err
	}
	return succeeded(c)
}

// prepareAndConfirm is one L2 command.
func prepareAndConfirm(c *client, token string, n int64) error { return confirmThrough(c, c, token, n) }

func confirmThrough(preparer, confirmer *client, token string, n int64) error {
	if err := prepare(preparer, token, "book", n); err != nil {
		return err
	}
	err := confirmer.post(request{
		path:  "/v2/commands/" + preparer.field("commandId") + "/confirm",
		token: token,
		key:   keyPrefix + "confirm-" + strconv.FormatInt(n, 10),
		body:  `{"digest":"` + preparer.field("digest") + `"}`,
	}, http.StatusOK)
	if err != nil {
		return err
	}
	return succeeded(confirmer)
}

func succeeded(c *client) error {
	if c.field("state") != stateSucceeded {
		return c.refusal("did not succeed")
	}
	return nil
}
