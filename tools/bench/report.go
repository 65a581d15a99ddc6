package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// A row's verdict. One without a target is only measured.
const (
	holds    = "holds"
	missed   = "MISSED"
	measured = "measured"
	notRun   = "not run"
	failed   = "FAILED"
)

type report struct {
	// Stolen is the share of the cores' time that a virtual machine's host withheld.
	Stolen float64  `json:"stolen"`
	System string   `json:"system"`
	Cores  int      `json:"cores"`
	Rows   []result `json:"rows"`
}

type result struct {
	Name    string `json:"name"`
	Verdict string `json:"verdict"`
	Target  target `json:"target"`
	// Figures are what is held against the target.
	Figures target `json:"figures"`
	// Commands start with the one that the row is about.
	Commands []summary `json:"commands"`
}

// A summary has a trial's medians, or else its error.
type summary struct {
	Tool  string `json:"tool"`
	Work  string `json:"work"`
	Error string `json:"error,omitempty"`
	// Seconds holds every run's time, in rising order.
	Seconds       []float64 `json:"seconds,omitempty"`
	MedianSeconds float64   `json:"medianSeconds,omitempty"`
	CPUSeconds    float64   `json:"cpuSeconds,omitempty"`
	PeakBytes     float64   `json:"peakBytes,omitempty"`
	Made          string    `json:"made,omitempty"`
	// The ratios are the first command's figures over this one's.
	TimeRatio   float64 `json:"timeRatio,omitempty"`
	MemoryRatio float64 `json:"memoryRatio,omitempty"`

	broken bool
}

func newReport(rows []row) report {
	r := report{System: runtime.GOOS + "/" + runtime.GOARCH, Cores: runtime.NumCPU()}
	for _, row := range rows {
		r.Rows = append(r.Rows, judge(row))
	}
	return r
}

func summarise(t *trial) summary {
	s := summary{Tool: t.tool, Work: t.work}
	if t.err != nil {
		s.Error = t.err.Error()
		s.broken = !t.missing()
		return s
	}
	s.Seconds = t.figures(func(s sample) float64 { return s.wall.Seconds() })
	s.MedianSeconds = median(s.Seconds)
	s.Made = t.samples[0].made
	s.CPUSeconds = median(t.figures(func(s sample) float64 { return s.cpu.Seconds() }))
	s.PeakBytes = median(t.figures(func(s sample) float64 { return float64(s.peak) }))
	return s
}

// ratio is 0 where either figure is unknown.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func judge(r row) result {
	own := summarise(r.subject)
	out := result{Name: r.name, Target: r.target, Figures: target{PeakBytes: own.PeakBytes}, Commands: []summary{own}}
	for _, t := range slices.Concat(r.bases, r.others) {
		s := summarise(t)
		s.TimeRatio, s.MemoryRatio = ratio(own.MedianSeconds, s.MedianSeconds), ratio(own.PeakBytes, s.PeakBytes)
		out.Commands = append(out.Commands, s)
	}
	deciding := out.Commands[:1+len(r.bases)]
	if slices.ContainsFunc(deciding, func(s summary) bool { return s.broken }) {
		out.Verdict = failed
		return out
	}
	if slices.ContainsFunc(deciding, func(s summary) bool { return s.Error != "" }) {
		out.Verdict = notRun
		return out
	}
	base := slices.MaxFunc(deciding, func(a, b summary) int { return cmp.Compare(a.TimeRatio, b.TimeRatio) })
	out.Figures.Time, out.Figures.Memory = base.TimeRatio, base.MemoryRatio
	out.Verdict = r.target.verdict(out.Figures)
	return out
}

func (t target) verdict(figures target) string {
	verdict := measured
	for _, pair := range [][2]float64{{t.Time, figures.Time}, {t.Memory, figures.Memory}, {t.PeakBytes, figures.PeakBytes}} {
		switch ceiling, figure := pair[0], pair[1]; {
		case ceiling == 0:
		case figure > ceiling:
			return missed
		case figure == 0:
			verdict = notRun
		case verdict == measured:
			verdict = holds
		}
	}
	return verdict
}

// failures returns an error if any command failed.
func (r report) failures() error {
	var names []string
	for _, row := range r.Rows {
		if slices.ContainsFunc(row.Commands, func(s summary) bool { return s.broken }) {
			names = append(names, row.Name)
		}
	}
	if names == nil {
		return nil
	}
	return fmt.Errorf("a command failed in %s", strings.Join(names, ", "))
}
