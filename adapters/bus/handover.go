package bus

import (
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	// handOverPace is the least time between two messages. A claim that comes sooner shares the next one, which
	// under such a load still arrives before its commit does.
	handOverPace = time.Millisecond
	// maxHandOvers keeps a message far below any server's limit on its size.
	maxHandOvers = 1024
)

// gathered are the claims that will share the next message.
type gathered struct {
	mu     sync.Mutex
	claims []byte
	taken  time.Time
}

// add calls publish when the next message is due, unless an earlier claim has seen to that.
func (g *gathered) add(claim uuid.UUID, publish func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if wait := handOverPace - time.Since(g.taken); g.claims == nil && wait > 0 {
		time.AfterFunc(wait, publish)
	} else if g.claims == nil {
		go publish()
	}
	g.claims = append(g.claims, claim[:]...)
}

func (g *gathered) take() (claims []byte) {
	g.mu.Lock()
	defer g.mu.Unlock()
	claims, g.claims, g.taken = g.claims, nil, time.Now()
	return claims
}

// HandOver implements write.Broker. It publishes even when it reports silence, to learn when that is over.
func (b *Bus) HandOver(claim uuid.UUID) error {
	age, waiting := b.handedOver.age()
	if !waiting {
		b.handedOver.set()
	}
	b.gathered.add(claim, b.publishHandOvers)
	if age > handOverLimit || !b.connection.nats.IsConnected() {
		return errSilent
	}
	return nil
}

func (b *Bus) publishHandOvers() {
	for payload := range slices.Chunk(b.gathered.take(), maxHandOvers*len(uuid.Nil)) {
		_ = b.connection.nats.Publish(b.handOvers, payload) // A write whose message is lost goes without it.
	}
}
