package eventstore_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/eventstore"
)

const diagnosis = "a private diagnosis"

// large is too long to be stored in its event's row.
var large = strings.Repeat(diagnosis, 10_000)

func TestNoTableHoldsContentInClear(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	small, big := secret(uuid.New(), diagnosis), secret(uuid.New(), large)
	small.Meta = []byte("an open remark")
	n.write(small, big)

	everything := strings.Join(n.dump(), "\n")
	shows := func(text string) bool {
		return strings.Contains(everything, text) || strings.Contains(everything, hex.EncodeToString([]byte(text)))
	}
	equal(t, "the dump shows metadata", shows("an open remark"), true)
	equal(t, "the dump shows content", shows(diagnosis), false)
	equal(t, "blobs", value[int](n, "select count(*) from countersign.blobs"), 1)

	got := n.peer().read(small.Stream, big.Stream)
	equal(t, "small content", string(got[0].Content), diagnosis)
	equal(t, "large content is intact", string(got[1].Content) == large, true)
	equal(t, "content that was not asked for", len(n.query(eventstore.Query{Streams: []uuid.UUID{small.Stream}})[0].Content), 0)
}

func TestDestroyingAKeyErasesOneSubjectAndKeepsTheChain(t *testing.T) {
	t.Parallel()
	n, ann, bob := newNode(t), uuid.New(), uuid.New()
	first, second, other := secret(ann, "one"), secret(ann, large), secret(bob, "three")
	n.write(first)
	n.peer().write(second, other)
	equal(t, "keys", value[int](n, "select count(*) from countersign.keys"), 2)

	n.exec("delete from countersign.keys where subject = $1", ann)
	got := n.read(first.Stream, second.Stream, other.Stream, n.fill(1))
	for i, want := range []string{"", "", "three", ""} {
		equal(t, "content", string(got[i].Content), want)
		equal(t, "erased", got[i].Erased, i < 2)
	}
	n.wantLength(4)
}

func TestBlankedContentReadsAsErasedAndKeepsTheChain(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	small, big := secret(uuid.New(), diagnosis), secret(uuid.New(), large)
	n.write(small, big)
	n.exec(`update countersign.events set content_digest = sha256(content), content = null where content is not null;
		delete from countersign.blobs`)
	got := n.read(small.Stream, big.Stream)
	equal(t, "both erased", got[0].Erased && got[1].Erased, true)
	n.wantLength(2)
}

func TestCiphertextOpensOnlyInItsOwnEvent(t *testing.T) {
	t.Parallel()
	n, subject := newNode(t), uuid.New()
	victim := secret(subject, "two")
	n.write(secret(subject, "one"), victim)
	n.exec("update countersign.events set content = (select content from countersign.events where position = 1)")
	wantRefused(t, n.readError(victim.Stream), "position 2 was altered")
}

func TestDerivedValuesBelongToTheInstallation(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	id := n.DeriveID("subject", "ab", "c")
	equal(t, "on another node", n.peer().DeriveID("subject", "ab", "c"), id)
	equal(t, "UUID version", id.Version(), 8)
	for name, other := range map[string]uuid.UUID{
		"purpose":      n.DeriveID("command", "ab", "c"),
		"split":        n.DeriveID("subject", "a", "bc"),
		"installation": newNode(t).DeriveID("subject", "ab", "c"),
	} {
		equal(t, "the same id for another "+name, other == id, false)
	}
}
