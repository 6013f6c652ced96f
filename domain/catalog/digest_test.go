package catalog_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
)

func TestAChangeMovesOnlyTheDigestsThatCoverIt(t *testing.T) {
	before := parse(t, sample)
	for name, c := range map[string]struct {
		source     string
		tool, call bool
	}{
		"url":           {withURL("https://other.example"), true, true},
		"timeout":       {edit("3s", "4s"), true, true},
		"risk":          {edit("L2", "L1"), true, false},
		"description":   {edit("Book an", "Make an"), true, false},
		"input":         {edit("{type: string}", "{type: string, maxLength: 9}"), true, false},
		"summary":       {edit("+ subject", "+ user"), true, false},
		"confirmWithin": {edit("10m", "11m"), true, false},
		"startWithin":   {edit("30s", "31s"), false, false},
		"concurrency":   {edit(": 8", ": 9"), false, false},
		"status":        {edit("2m", "3m"), false, false},
		"grant":         {edit("[find_slots, book]", "[book]"), false, false},
		"egress":        {edit("/24", "/16"), false, false},
		"a new tool":    {edit("\ntools:", "\ntools:\n  - {name: a, tenant: mercy, risk: L0, call: {http: {url: 'https://a.example'}}}"), false, false},
	} {
		after := parse(t, c.source)
		was, is := tool(t, before, "book"), tool(t, after, "book")
		if (is.Digest != was.Digest) != c.tool || (is.CallDigest != was.CallDigest) != c.call {
			t.Errorf("%s: the tool's digest changed: %t, the call's: %t", name, is.Digest != was.Digest, is.CallDigest != was.CallDigest)
		}
		if after.Digest == before.Digest || tool(t, after, "find_slots").Digest != tool(t, before, "find_slots").Digest {
			t.Errorf("%s: the catalog's digest must change, and the other tool's must not", name)
		}
	}
}

func TestNodesWithDifferentVariablesAgreeOnDigests(t *testing.T) {
	here := parse(t, sample)
	there, err := catalog.Parse(here.Published, func(string) (string, bool) { return "another-value", true })
	if err != nil {
		t.Fatal(err)
	}
	if there.Digest != fmt.Sprintf("%x", sha256.Sum256(here.Published)) || tool(t, there, "find_slots").Digest != tool(t, here, "find_slots").Digest {
		t.Errorf("published %s, then %s", here.Published, there.Published)
	}
}

// Stored commands hold these digests, so a release that changed them would void every open confirmation.
func TestDigestsAreTheSameInEveryRelease(t *testing.T) {
	book := tool(t, parse(t, sample), "book")
	if book.Digest != "0af516372f2c2d14b4d2f89ee29e7202" || book.CallDigest != "a8bec7e2d1a7aaa214d098258723041c" {
		t.Errorf("got %s and %s", book.Digest, book.CallDigest)
	}
}
