package main

import (
	"context"
	"errors"
	"slices"
)

type peersMode struct {
	pace
	Systems  []string `default:"countersign,river,dbos,floor" enum:"countersign,countersign-mapped,river,dbos,floor" help:"Any of ${enum}."`
	Levels   []level  `default:"L1,L2" enum:"L1,L2" help:"An L1 is one request. An L2 is a prepare and then a confirm."`
	Clients  []int    `default:"1,64" help:"Client counts."`
	MinRatio float64  `placeholder:"N" help:"Fail if, in the last comparison, the first system's throughput is below this multiple of the best peer's."`
	Chart    string   `type:"path" placeholder:"FILE" help:"Draw the figures as SVG, such as to ../../docs/performance.svg."`
}

func (m peersMode) Validate() error {
	if m.MinRatio > 0 && len(m.Systems) < 2 {
		return errors.New("--min-ratio needs two systems")
	}
	return m.pace.Validate()
}

func (m peersMode) Run(ctx context.Context, b *bench) error {
	all, err := b.compareLevels(ctx, m.Levels, m.Clients, m.pace, func(l level) (chosen []system) {
		for _, name := range m.Systems {
			chosen = append(chosen, systemNamed(name, l))
		}
		return chosen
	})
	if err == nil && m.Chart != "" {
		err = saveChart(m.Chart, all)
	}
	if err != nil {
		return err
	}
	return all[len(all)-1].require(m.MinRatio)
}

type abMode struct {
	pace
	Other   string  `arg:"" type:"existingfile" help:"The executable that is the baseline."`
	Levels  []level `default:"L2" enum:"L1,L2" help:"Either or both of ${enum}."`
	Clients []int   `default:"64" help:"Client counts."`
}

func (m abMode) Run(ctx context.Context, b *bench) error {
	_, err := b.compareLevels(ctx, m.Levels, m.Clients, m.pace, func(l level) []system {
		other := engineSystem(l)
		other.name, other.binary = "other", m.Other
		return []system{engineSystem(l), other}
	})
	return err
}

// compareLevels makes a comparison for each level and client count, and profiles only the last.
func (b *bench) compareLevels(ctx context.Context, levels []level, counts []int, p pace, systemsAt func(level) []system) (all []comparison, err error) {
	if len(levels) == 0 || len(counts) == 0 || len(systemsAt(l2)) == 0 {
		return nil, errors.New("there is nothing to compare")
	}
	b.writeSetup(ctx, p.rounds, systemsAt(l2))
	for _, l := range levels {
		for _, clients := range slices.Sorted(slices.Values(counts)) {
			each := p
			if len(all) < len(levels)*len(counts)-1 {
				each.Profile = ""
			}
			c, err := b.compare(ctx, string(l), systemsAt(l), clients, each)
			if err != nil {
				return nil, err
			}
			all = append(all, c)
		}
	}
	return all, nil
}
