package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

type timing struct {
	Stage   string  `json:"stage"`
	Seconds float64 `json:"seconds"`
	// Runs is how many times the stage ran.
	Runs int `json:"runs"`
}

// timings sums the stages of one bake, each before its own steps.
type timings []timing

func (all *timings) add(stage string, took time.Duration) {
	at := slices.IndexFunc(*all, func(t timing) bool { return t.Stage == stage || strings.HasPrefix(t.Stage, stage+"/") })
	if at < 0 {
		at = len(*all)
	}
	if at == len(*all) || (*all)[at].Stage != stage {
		*all = slices.Insert(*all, at, timing{Stage: stage})
	}
	(*all)[at].Seconds += took.Seconds()
	(*all)[at].Runs++
}

func (all *timings) print(out *output, asset string) {
	if out.json {
		_ = json.NewEncoder(out.stderr).Encode(map[string]any{"asset": asset, "timings": all}) // A closed stderr fails no bake.
		return
	}
	fmt.Fprintf(out.stderr, "%s: timings\n", plain(asset))
	for _, t := range *all {
		name := t.Stage
		runs := ""
		if _, step, inside := strings.Cut(name, "/"); inside {
			name = "  " + step
		}
		if t.Runs > 1 {
			runs = fmt.Sprintf("  in %d runs", t.Runs)
		}
		fmt.Fprintf(out.stderr, "  %-10s %8.1f ms%s\n", name, 1000*t.Seconds, runs)
	}
}
