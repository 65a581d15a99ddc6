package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// environment leaves out what would change voxkiln's work, or the cores and memory that it takes.
func environment(more ...string) []string {
	return append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return strings.HasPrefix(name, "VOXKILN_") || name == "GOMAXPROCS" || name == "GOGC" || name == "GOMEMLIMIT"
	}), more...)
}

// timed runs a command to its end, and returns its cost and all that it printed.
func timed(ctx context.Context, env []string, command ...string) (sample, []byte, error) {
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = environment(env...)
	cmd.Stdout, cmd.Stderr = &output, &output
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, nil, fmt.Errorf("%s: %w: %s", filepath.Base(command[0]), err, lastLines(output.Bytes()))
	}
	state := cmd.ProcessState
	return sample{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), peak: peakOf(state)}, output.Bytes(), nil
}

func lastLines(text []byte) string {
	const most = 600
	return strings.Join(strings.Fields(string(text[max(0, len(text)-most):])), " ")
}
