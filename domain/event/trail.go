package event

import "iter"

// Trail is a list that grows without being copied or changed, so that states can share it. Its zero value is empty.
type Trail[T any] struct {
	last *step[T]
}

type step[T any] struct {
	value  T
	number int
	before *step[T]
}

// With returns the trail with one more value.
func (t Trail[T]) With(value T) Trail[T] { return Trail[T]{&step[T]{value, t.Len() + 1, t.last}} }

// Len counts the values.
func (t Trail[T]) Len() int {
	if t.last == nil {
		return 0
	}
	return t.last.number
}

// Last returns the latest value, or the zero value if there is none.
func (t Trail[T]) Last() (value T) {
	if t.last == nil {
		return value
	}
	return t.last.value
}

// Backward yields each value with its number from 1, newest first.
func (t Trail[T]) Backward() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for s := t.last; s != nil && yield(s.number, s.value); {
			s = s.before
		}
	}
}

// After returns the values whose number is above n, oldest first.
func (t Trail[T]) After(n int) []T {
	values := make([]T, max(0, t.Len()-n))
	for s := t.last; s != nil && s.number > n; s = s.before {
		values[s.number-n-1] = s.value
	}
	return values
}
