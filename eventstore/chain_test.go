package eventstore_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/eventstore"
)

func TestVerifyNamesTheFirstDamagedPosition(t *testing.T) {
	t.Parallel()
	n, subject := newNode(t), uuid.New()
	n.write(secret(subject, "one"), secret(subject, "two"), secret(subject, "three"), secret(subject, large))
	n.exec("create table intact as table countersign.events")
	alter := func(change string) string { return "update countersign.events set " + change + " where position = 2" }
	for _, damage := range []string{
		alter("stream = gen_random_uuid()"), alter("trace = gen_random_uuid()"), alter("subject = gen_random_uuid()"),
		alter("key_id = gen_random_uuid()"), alter("version = 2"), alter("schema = 2"),
		alter("at = at + interval '1 microsecond'"), alter("type = 'other'"), alter("tenant = 'other'"),
		alter("type = 'notedc', tenant = 'linic'"), alter("meta = '[]'"), alter("hash = sha256(hash)"),
		alter("content = content || 'x'::bytea"), alter("content = null"),
		alter("content_digest = sha256(content), content = 'x'"),
		"delete from countersign.events where position = 2",
		"update countersign.events set position = position + 10 where position > 1",
		alter("position = 0") + `;
			update countersign.events set position = 2 where position = 3;
			update countersign.events set position = 3 where position = 0`,
	} {
		n.exec(damage)
		n.wantBroken(damage, 2)
		n.exec("delete from countersign.events; insert into countersign.events table intact")
		n.wantLength(4)
	}
	n.exec("update countersign.blobs set content = content || 'x'::bytea")
	n.wantBroken("an altered blob", 4)
}

func (n node) wantBroken(damage string, position int64) {
	n.t.Helper()
	_, err := n.Verify(n.t.Context())
	if broken, ok := errors.AsType[*eventstore.BrokenError](err); !ok || broken.Position != position {
		n.t.Errorf("%s: got %v, want a break at %d", damage, err, position)
	}
}

// The hash is pinned because stored chains must verify in every later release.
func TestHeadCommitsToTheWholeLog(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	for version := 1; version <= 2; version++ {
		e := event(uuid.UUID{1}, version)
		e.At = time.Unix(1_700_000_000, 123_456_789)
		n.write(e)
	}
	head, err := n.Verify(t.Context())
	must(t, err)
	equal(t, "the head", hex.EncodeToString(head.Hash), "d8a0621fff54e7e2d607f26e2acb2047e05c288e1fe5065a1a433eaed3b49776")

	n.exec("delete from countersign.events where position = 2")
	shortened, err := n.Verify(t.Context())
	must(t, err)
	equal(t, "a lost tail changes the head", bytes.Equal(shortened.Hash, head.Hash), false)
}
