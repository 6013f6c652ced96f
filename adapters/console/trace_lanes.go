package console

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/money"
)

// In percent, narrowestBar keeps an instant visible, and setbackBar leaves room for the look of one that ended badly.
const (
	narrowestBar = 0.7
	setbackBar   = 3.0
)

// lane is one row of the waterfall.
type lane struct {
	Name  string
	Bars  []laneBar
	Took  time.Duration
	Spend modelSpend
}

type laneBar struct {
	*stepLine
	Left, Width float64
}

// Tone is that of the state that the bar stands for, if any.
func (b laneBar) Tone() string { return tones[b.Badge()] }

// modelSpend adds up calls to models. A reported call has no cost.
type modelSpend struct {
	Calls, Input, Output int
	Costs                map[string]money.Amount
}

func spendOf(l *stepLine) (spend modelSpend) {
	spend.add(l)
	return spend
}

func (s *modelSpend) add(l *stepLine) {
	if l.Kind != contracts.KindModel {
		return
	}
	s.Calls, s.Input, s.Output = s.Calls+1, s.Input+l.Usage.InputTokens, s.Output+l.Usage.OutputTokens
	if l.Cost != 0 {
		if s.Costs == nil {
			s.Costs = map[string]money.Amount{}
		}
		s.Costs[l.Currency] += l.Cost
	}
}

func (s modelSpend) String() string {
	if s.Calls == 0 {
		return ""
	}
	words := []string{fmt.Sprintf("%d + %d tokens", s.Input, s.Output)}
	for _, currency := range slices.Sorted(maps.Keys(s.Costs)) {
		words = append(words, strings.TrimSpace(s.Costs[currency].String()+" "+currency))
	}
	return dotted(words...)
}

// drawLanes also gives each line its X. Bars that would cover each other exactly are drawn once, which bounds the drawing.
func drawLanes(lines []stepLine) []lane {
	lanes, axis := make([]lane, len(laneNames)), newTimeAxis(lines)
	for i, name := range laneNames {
		lanes[i].Name = name
	}
	type place struct {
		lane, badge string
		left, width int
	}
	drawn := map[place]bool{}
	for i := range lines {
		l := &lines[i]
		if l.X = axis.at(l.At); l.Lane == "" {
			continue
		}
		row := &lanes[slices.Index(laneNames, l.Lane)]
		row.Took += l.Lasted()
		row.Spend.add(l)
		bar := laneBar{stepLine: l, Left: axis.at(l.From), Width: axis.at(l.To) - axis.at(l.From)}
		if l.Open {
			bar.Width = 100 - bar.Left
		}
		bar.Width = max(bar.Width, narrowestBar)
		if slices.Contains([]string{"failed", "rejected", "expired"}, bar.Tone()) {
			bar.Width = max(bar.Width, setbackBar)
		}
		if at := (place{l.Lane, l.Badge(), int(bar.Left / narrowestBar), int(bar.Width / narrowestBar)}); !drawn[at] {
			drawn[at], row.Bars = true, append(row.Bars, bar)
		}
	}
	return lanes
}

// timeAxis draws the gap between two moments as its square root, so that a person's minute does not hide a call's milliseconds.
type timeAxis struct {
	moments []time.Time
	places  []float64
}

func newTimeAxis(lines []stepLine) (a timeAxis) {
	open := false
	for i := range lines {
		if l := &lines[i]; l.Lane != "" {
			a.moments, open = append(a.moments, l.From, l.To), open || l.Open
		}
	}
	slices.SortFunc(a.moments, time.Time.Compare)
	a.moments = slices.CompactFunc(a.moments, time.Time.Equal)
	a.places = make([]float64, len(a.moments))
	total, width := 0.0, 100-setbackBar
	for i := 1; i < len(a.moments); i++ {
		total += math.Sqrt(a.moments[i].Sub(a.moments[i-1]).Seconds())
		a.places[i] = total
	}
	if open {
		width = 80
	}
	for i := 1; i < len(a.places); i++ {
		a.places[i] *= width / total
	}
	return a
}

// at is in percent.
func (a timeAxis) at(moment time.Time) float64 {
	if len(a.moments) == 0 {
		return 0
	}
	i, _ := slices.BinarySearchFunc(a.moments, moment, time.Time.Compare)
	return math.Round(a.places[min(i, len(a.places)-1)]*100) / 100
}
