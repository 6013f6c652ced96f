package bus

import (
	"runtime"
	"slices"
	"sync"

	"github.com/google/uuid"
)

// maxHandOvers keeps a message far below any server's limit on its size.
const maxHandOvers = 1024

// gathered are the claims that will share the next message.
type gathered struct {
	mu     sync.Mutex
	claims []byte
}

// HandOver implements write.Broker. It publishes even when it reports silence, to learn when that is over.
func (b *Bus) HandOver(claim uuid.UUID) error {
	age, waiting := b.handedOver.age()
	if !waiting {
		b.handedOver.set()
	}
	b.gathered.mu.Lock()
	if b.gathered.claims == nil {
		go b.publishHandOvers()
	}
	b.gathered.claims = append(b.gathered.claims, claim[:]...)
	b.gathered.mu.Unlock()
	if age > handOverLimit || !b.connection.nats.IsConnected() {
		return errSilent
	}
	return nil
}

// publishHandOvers first lets the requests that are ready to run add theirs.
func (b *Bus) publishHandOvers() {
	runtime.Gosched()
	b.gathered.mu.Lock()
	claims := b.gathered.claims
	b.gathered.claims = nil
	b.gathered.mu.Unlock()
	for payload := range slices.Chunk(claims, maxHandOvers*len(uuid.Nil)) {
		_ = b.connection.nats.Publish(b.handOvers, payload) // A write whose message is lost goes without it.
	}
}
