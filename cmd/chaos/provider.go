//go:build chaos

package chaos

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/domain/model"
)

// tokensPerCall is what every model call uses. It dwarfs the prompt, so a reservation is not much more.
const tokensPerCall = 20_000

// provider is a stand-in model, which searches for what the user said and then speaks slowly. It keeps its own bill.
type provider struct {
	*providertest.Server
	billed atomic.Int64
}

func newProvider(t *testing.T) *provider {
	p := new(provider)
	p.Server = providertest.OpenAI(t, func(r *providertest.Request, w *providertest.Writer) {
		p.billed.Add(tokensPerCall)
		w.Usage(0, tokensPerCall)
		if r.Last().Role != model.ToolResult {
			w.Call("find", r.Last().Text)
			return
		}
		for _, piece := range []string{"I have ", "had a ", "look."} {
			w.Text(piece)
			time.Sleep(30 * time.Millisecond)
		}
	})
	return p
}
