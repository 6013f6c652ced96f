//go:build !chaos

package sabotage

// At does nothing.
func At(Point) {}

// Off is always false.
func Off(Guard) bool { return false }
