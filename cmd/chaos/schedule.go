//go:build chaos

package chaos

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// schedule draws that many faults. Every kind comes once before any is drawn by its weight.
func schedule(seed uint64, count int) []blow {
	random := rand.New(rand.NewPCG(seed, math.MaxUint64))
	faults, deck := slices.Clone(everyFault), byWeight(everyFault, func(f fault) int { return f.weight })
	for len(faults) < count {
		faults = append(faults, deck[random.IntN(len(deck))])
	}
	random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	blows := make([]blow, count)
	for i := range blows {
		blows[i] = blow{faults[i], random.IntN(3), random.Int(), time.Duration(100+random.IntN(700)) * time.Millisecond}
	}
	return blows
}

// strike spreads the blows evenly over the commands. Each waits only for the one before it on the same part.
// It returns how many of each kind were dealt.
func (r *rig) strike(blows []blow, commands int) map[string]int {
	type lane struct {
		part   part
		target int
	}
	lanes, dealt := map[lane][]int{}, map[string]int{}
	for i, b := range blows {
		on := lane{part: b.part}
		if b.part == aNode || b.part == aLink {
			on.target = b.target
		}
		lanes[on] = append(lanes[on], i)
	}
	together(slices.Collect(maps.Values(lanes)), func(queue []int) {
		for _, i := range queue {
			r.reach((i + 1) * commands / (len(blows) + 1))
			blows[i].inject(r, blows[i])
			r.mu.Lock()
			dealt[string(blows[i].part)+": "+blows[i].name]++
			r.mu.Unlock()
		}
	})
	r.reach(commands)
	return dealt
}
