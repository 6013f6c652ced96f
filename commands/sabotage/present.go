//go:build chaos

package sabotage

import "sync"

var traps, disabled sync.Map

// Arm makes whoever next reaches the point call trap.
func Arm(point Point, trap func()) { traps.Store(point, trap) }

// At springs the point's trap, if it has one.
func At(point Point) {
	if trap, armed := traps.LoadAndDelete(point); armed {
		trap.(func())()
	}
}

// Disable switches a guard off for the rest of the process's life.
func Disable(guard Guard) { disabled.Store(guard, true) }

// Off reports whether the guard has been switched off.
func Off(guard Guard) bool {
	_, off := disabled.Load(guard)
	return off
}
