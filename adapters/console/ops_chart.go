package console

import (
	"fmt"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

// The charts place everything by percentage, so their text keeps its size on any screen.

const (
	nearlySpent = 0.8
	// plotTop and plotBottom leave room for labels.
	plotTop, plotBottom = 0.12, 0.88
)

// chartAmount is drawn by its Value, and read by its exact Text.
type chartAmount struct {
	Value float64
	Text  string
}

func percentage(share float64) string { return fmt.Sprintf("%.2f%%", share*100) }

// budgetMeter has a zero Limit where the catalog sets none.
type budgetMeter struct {
	Name        string
	Used, Limit chartAmount
}

func (m budgetMeter) share() float64 { return m.Used.Value / m.Limit.Value }

func (m budgetMeter) Width() string { return percentage(min(1, m.share())) }

func (m budgetMeter) Share() string { return fmt.Sprintf("%d%%", int(m.share()*100)) }

func (m budgetMeter) Tone() string {
	switch {
	case m.share() >= 1:
		return "failed"
	case m.share() >= nearlySpent:
		return "waiting"
	}
	return "running"
}

type dayChart struct {
	Name           string
	Columns        []dayColumn
	Peak, Limit    chartAmount
	LimitY, FloorY string
}

type dayColumn struct{ X, Y, Width, Height, Middle, Tick, Title, Tone string }

func drawDays(name string, first time.Time, amounts map[string]chartAmount, limit chartAmount) dayChart {
	chart := dayChart{Name: name, Limit: limit, LimitY: percentage(plotTop), FloorY: percentage(plotBottom)}
	for _, amount := range amounts {
		if amount.Value > chart.Peak.Value {
			chart.Peak = amount
		}
	}
	if chart.Peak.Value == 0 {
		return chart
	}
	scale, days := (plotBottom-plotTop)/max(chart.Peak.Value, limit.Value), first.AddDate(0, 1, -1).Day()
	chart.LimitY = percentage(plotBottom - limit.Value*scale)
	for i := range days {
		day, slot := first.AddDate(0, 0, i).Format(time.DateOnly), 1/float64(days)
		column := dayColumn{X: percentage(slot * (float64(i) + 0.15)), Width: percentage(slot * 0.7), Middle: percentage(slot * (float64(i) + 0.5)), Tone: "running"}
		if amount := amounts[day]; amount.Value > 0 {
			height := max(0.01, amount.Value*scale)
			column.Y, column.Height, column.Title = percentage(plotBottom-height), percentage(height), day+": "+amount.Text
			if limit.Value > 0 {
				column.Tone = budgetMeter{Used: amount, Limit: limit}.Tone()
			}
		}
		if i%7 == 0 {
			column.Tick = fmt.Sprint(i + 1)
		}
		chart.Columns = append(chart.Columns, column)
	}
	return chart
}

type funnelChart struct {
	Agent  string
	Stages []funnelStage
}

type funnelStage struct {
	Name, Width, Share string
	Count              int64
}

func drawFunnel(f contracts.AgentFunnel) funnelChart {
	stage := func(name string, count int64) funnelStage {
		return funnelStage{name, percentage(float64(count) / float64(f.Opened)), fmt.Sprintf("%d%%", count*100/f.Opened), count}
	}
	return funnelChart{f.Agent, []funnelStage{
		stage("Opened", f.Opened), stage("Searched", f.Searched), stage("Chose", f.Chosen), stage("Asked to confirm", f.Proposed), stage("Completed", f.Completed),
	}}
}
