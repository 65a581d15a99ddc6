package prepare

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format/formats"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// These are lengths of a model's longest side, in metres.
const (
	speck, trinket         = 0.001, 0.05
	vehicle, house, street = 10, 50, 100
	landscape              = 1000
)

// longestLikely grows with the trust that a file's unit deserves. STLs come from CAD and printing, and are mostly in millimetres.
func longestLikely(f *formats.Format, reading scene.Reading) float64 {
	switch {
	case f.Loadable || f.Ending == ".fbx":
		return landscape
	case reading.Unit > 0:
		return street
	case f.Ending == ".stl":
		return vehicle
	}
	return house
}

// CheckSize reports a scene whose size hints at a wrong unit, unless the recipe says what its unit or its size is.
func CheckSize(s *scene.Scene, f *formats.Format, reading scene.Reading, settings *voxkilnv1.Recipe) (findings fault.Findings) {
	if settings.Unit != nil || recipe.Sizes(settings) {
		return nil
	}
	size := scene.Bounds(s.Displayed().Shown()).Size()
	longest := float64(max(size.X, size.Y, size.Z))
	numbers := longest / cmp.Or(reading.Unit, 1)
	large := longest > longestLikely(f, reading)
	// Maya states centimetres for a model that its artist built in metres.
	small := longest > 0 && longest < speck || longest < trinket && numbers >= trinket && numbers <= vehicle
	if !large && !small {
		return nil
	}
	var flags []string
	var accept string
	for _, u := range recipe.Units {
		switch length := numbers * u.Metres; {
		case u.Metres == cmp.Or(reading.Unit, 1):
			accept = "; if the size is right, give --unit " + u.Name
		case large == (length < longest):
			flags = append(flags, fmt.Sprintf("--unit %s for %s", u.Name, metres(length)))
		}
	}
	advice := "give --height"
	if len(flags) > 0 {
		advice = "give " + strings.Join(flags, ", ") + ", or --height"
	}
	findings.Add(fault.UnlikelySize, "the model's longest side is %s, so its unit may be wrong: %s%s", metres(longest), advice, accept)
	return findings
}

// metres words a length to three figures.
func metres(length float64) string { return figures.Rough(length) + " m" }
