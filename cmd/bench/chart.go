package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"os"
	"slices"
	"text/template"
)

const (
	panelWidth, panelHead, barPitch = 420, 62, 26
	longestBar                      = 230
	chartColumns, chartFoot         = 2, 34
)

//go:embed chart.svg.tmpl
var chartTemplate string

var labels = map[string]string{"countersign": "Countersign", "countersign-mapped": "Mapped tool", "river": "River", "dbos": "DBOS", "floor": "The floor"}

type chart struct {
	Width, Height int
	Hardware      string
	Panels        []panel
}

type panel struct {
	X, Y        int
	Title, Unit string
	Bars        []bar
}

type bar struct {
	Y                  int
	Length             float64
	Name, Class, Value string
}

// saveChart draws a panel for each comparison, the last one first.
func saveChart(path string, all []comparison) error {
	height := panelHead + barPitch*len(all[0].series)
	drawn := chart{Width: panelWidth * chartColumns, Hardware: hardware()}
	for _, c := range slices.Backward(all) {
		p, i := panelOf(c), len(drawn.Panels)
		p.X, p.Y = i%chartColumns*panelWidth, i/chartColumns*height
		drawn.Panels, drawn.Height = append(drawn.Panels, p), p.Y+height+chartFoot
	}
	var svg bytes.Buffer
	if err := template.Must(template.New("").Parse(chartTemplate)).Execute(&svg, drawn); err != nil {
		return err
	}
	return os.WriteFile(path, svg.Bytes(), 0o644)
}

// panelOf shows a lone client's latency, and the throughput of many.
func panelOf(c comparison) panel {
	p, of, decimals := panel{Title: c.title(), Unit: "Commands a second; longer is better"}, figure(throughput), 0
	if c.clients == 1 {
		p.Unit, of, decimals = "Median milliseconds; shorter is better", medianLatency, 2
	}
	var most float64
	for _, s := range c.series {
		most = max(most, s.spread(of).median)
	}
	for i, s := range c.series {
		value := s.spread(of)
		p.Bars = append(p.Bars, bar{
			Y: panelHead + i*barPitch, Length: longestBar * value.median / most, Name: cmp.Or(labels[s.name], s.name), Class: barClass(s.system), Value: value.plain(decimals),
		})
	}
	return p
}

func barClass(s system) string {
	switch {
	case s.isPeer():
		return "peer"
	case s.serve != nil:
		return "floor"
	}
	return "engine"
}
