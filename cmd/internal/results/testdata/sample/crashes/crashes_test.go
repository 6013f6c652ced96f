package crashes

import "testing"

func TestABC11_NeverEnds(t *testing.T) {
	go panic("elsewhere")
	select {}
}
