package eventstore

// Queued counts the appends that wait behind the commit in flight.
func (s *Store) Queued() int {
	s.committer.mu.Lock()
	defer s.committer.mu.Unlock()
	return len(s.committer.queue)
}

// CreateRing is what Open does once it has found no key ring.
var CreateRing = createRing

// Closing reports whether Close has begun.
func (s *Store) Closing() bool {
	s.committer.mu.Lock()
	defer s.committer.mu.Unlock()
	return s.committer.closed
}
