package write

import (
	"runtime"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/sabotage"
)

// handOverPatience is how long a claimed write waits for its own message before it goes without it.
const handOverPatience = time.Second

// handOver gives the job to the worker that its message has woken. The message travels while the claim is being
// committed, and permits nothing: the job is passed only after that commit, and without it the channel is closed.
type handOver chan job

// announce sends a claim's message. The caller must then call pass or withhold.
func (w *Worker) announce(claim uuid.UUID) handOver {
	h := make(handOver, 1)
	w.handedOver.Store(claim, h)
	if w.Broker.HandOver(claim) != nil {
		go w.Execute(claim)
	}
	return h
}

func (w *Worker) pass(h handOver, j job) {
	sabotage.At(sabotage.AfterPublish)
	h <- j
	if _, underway := w.handedOver.Load(j.claim); underway {
		claim := j.claim
		time.AfterFunc(handOverPatience, func() { w.Execute(claim) })
	}
}

func (w *Worker) withhold(h handOver, claim uuid.UUID) {
	if h != nil {
		w.handedOver.Delete(claim)
		close(h)
	}
}

// Execute sends the write that this node claims under the id, once it has. Only the first call for a claim does anything.
func (w *Worker) Execute(claim uuid.UUID) {
	h, first := w.handedOver.LoadAndDelete(claim)
	if !first {
		return
	}
	growStack()
	if j, claimed := <-h.(handOver); claimed {
		defer j.leave()
		w.send(j)
	}
}

// growStack gives a new goroutine all the stack that a write needs, while there are few frames to move.
//
//go:noinline
func growStack() {
	var room [10 << 10]byte
	runtime.KeepAlive(&room)
}
