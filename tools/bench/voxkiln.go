package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// roomyProfile allows a surface of 2,048 voxels a side.
const roomyProfile = "roomy: {maxVoxels: 64000000, maxBytes: 512MB}\n"

// own is a trial of one voxkiln command, whose words may name the profile "roomy".
func (b *bench) own(in input, words string, env ...string) *trial {
	work := strings.TrimSpace(fmt.Sprintf("%s %s, %s", strings.Join(env, " "), words, in.name))
	return b.add(trial{tool: "voxkiln", work: work, inputs: []input{in}, run: func(paths []string, dir string) (sample, error) {
		out := filepath.Join(dir, "out")
		profiles := filepath.Join(dir, "profiles.yaml")
		command := append(append([]string{b.voxkiln}, strings.Fields(words)...), paths[0], "-o", out)
		if strings.Contains(words, "--profile roomy") {
			if err := os.WriteFile(profiles, []byte(roomyProfile), 0o644); err != nil {
				return sample{}, err
			}
			command = append(command, "--profiles", profiles)
		}
		s, _, err := timed(b.ctx, env, command...)
		if err == nil {
			s.made, err = checkBaked(out)
		}
		return s, err
	}})
}
