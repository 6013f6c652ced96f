package mixed

import "testing"

func TestABC01_ABC02_ABC03_ABC08_Passes(t *testing.T) {}
func TestABC03_Fails(t *testing.T)                    { t.Error("in /home/somebody") }
func TestABC04_Skips(t *testing.T)                    { t.Skip() }
func TestABC05_SkipsInPart(t *testing.T)              { t.Run("part", func(t *testing.T) { t.Skip() }) }
func TestABC06_FailsInPart(t *testing.T)              { t.Run("part", func(t *testing.T) { t.Fail() }) }
func TestABC14_Namesake(t *testing.T)                 {}
func TestABC070_IsAnotherID(t *testing.T)             {}
