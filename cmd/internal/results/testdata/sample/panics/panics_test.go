package panics

import "testing"

func TestABC14_Namesake(t *testing.T)   { t.Fail() }
func TestABC09_Panics(t *testing.T)     { panic("here") }
func TestABC10_ComesLater(t *testing.T) {}
