package capability

import (
	"sync"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
)

// How many invocations may be waiting for an answer, or acting on one.
const (
	maxQuestions        = 4096
	maxQuestionsOfOwner = 32
)

var errTooManyQuestions = contracts.NewProblem(contracts.CodeRateLimited,
	"too many confirmations are waiting, so the user was not asked; try again later with the same idempotencyKey")

// questions are the commands that this node is asking about. Its zero value is ready.
type questions struct {
	mu       sync.Mutex
	commands map[uuid.UUID]bool
	ofOwner  map[identity.Owner]int
}

// open returns neither a function nor an error if the command is being asked about already.
func (q *questions) open(owner identity.Owner, command uuid.UUID) (leave func(), err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.commands == nil:
		q.commands, q.ofOwner = map[uuid.UUID]bool{}, map[identity.Owner]int{}
	case q.commands[command]:
		return nil, nil
	case len(q.commands) >= maxQuestions || q.ofOwner[owner] >= maxQuestionsOfOwner:
		return nil, errTooManyQuestions
	}
	q.commands[command] = true
	q.ofOwner[owner]++
	return func() { q.close(owner, command) }, nil
}

func (q *questions) close(owner identity.Owner, command uuid.UUID) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.commands, command)
	if q.ofOwner[owner]--; q.ofOwner[owner] == 0 {
		delete(q.ofOwner, owner)
	}
}
