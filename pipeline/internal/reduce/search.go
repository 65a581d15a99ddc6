package reduce

import (
	"context"
	"errors"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/pipeline/internal/budget"
	"github.com/voxkiln/voxkiln/pipeline/internal/gate"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A search looks for the best undamaged mesh artifact within the budgets.
type search struct {
	*reducer
	// above says what the file should be no larger than.
	file, above  string
	target, most int
	progress     func(share float64)
	// steps counts the drafts so far, of which there is no telling the number.
	steps float64
	// leader is the best candidate so far at the current number of faces.
	leader *candidate
	// capped is set once a limit on bytes has cost some quality.
	capped bool
}

type byteLimits struct {
	file int
	gpu  float64
}

// run keeps a reduced model within the bytes of what is above it, unless nothing that small is sound.
func (s *search) run(ctx context.Context, above byteLimits) (*candidate, error) {
	limits := byteLimits{int(s.settings.GetMaxBytes()), s.settings.GetMaxGpuBytes()}
	capped := byteLimits{min(above.file, limits.file), min(above.gpu, limits.gpu)}
	if capped == limits || s.scene.Faces() <= s.target {
		return s.within(ctx, limits)
	}
	c, err := s.within(ctx, capped)
	if _, refused := errors.AsType[*voxkilnv1.Failure](err); !refused || !s.capped {
		return c, err
	}
	c, err = s.within(ctx, limits)
	if err == nil && (len(c.Data) > capped.file || float64(c.Cost.GPUBytes) > capped.gpu) {
		c.findings.Add(fault.LargerThanSource, "%s is larger than %s, because nothing smaller was sound", s.file, s.above)
	}
	return c, err
}

// within tries the target, and then fewer faces while bytes are short, or more while the gate fails.
func (s *search) within(ctx context.Context, limits byteLimits) (*candidate, error) {
	source := s.scene.Faces()
	first := min(s.target, source)
	var smallest *budget.Check
	for faces := first; ; {
		c, err := s.best(ctx, faces, limits)
		s.capped = s.capped || c != nil && c.squeezed
		switch {
		case err != nil:
			return nil, err
		case c == nil && smallest != nil:
			return nil, smallest.Failure("the smallest " + s.file)
		case c == nil && faces >= min(s.most, source):
			return nil, fault.New(voxkilnv1.ReasonEmptyResult, s.moreFaces(faces >= source), "nothing is left of %s at %s faces",
				s.file, figures.Count(faces))
		case c == nil:
			faces = min(2*faces, s.most, source)
		case c.over == nil && c.quality.Passed:
			ownLimit := smallest == nil || smallest.Limit == float64(s.settings.GetMaxBytes()) ||
				smallest.Limit == s.settings.GetMaxGpuBytes()
			s.noteFaces(c, first, faces, !ownLimit)
			return c, nil
		case c.over != nil && faces > first:
			return nil, c.over.Failure("the smallest undamaged " + s.file)
		case c.over != nil:
			shrunk := smallest == nil || c.over.Figure < 0.98*smallest.Figure
			smallest = c.over
			faces = int(float64(c.Cost.Triangles) * min(0.95, 0.97*c.over.Limit/c.over.Figure))
			if !shrunk || faces < 1 {
				return nil, smallest.Failure("the smallest " + s.file)
			}
		case smallest != nil:
			return nil, smallest.Failure("the smallest " + s.file + " short of damage")
		case c.squeezed:
			return nil, s.tooLow(c, "raise --max-bytes or --max-gpu-bytes")
		case faces >= min(s.most, source):
			return nil, s.tooLow(c, s.moreFaces(faces >= source))
		default:
			faces = min(2*faces, s.most, source)
		}
	}
}

func (s *search) moreFaces(allKept bool) string {
	switch {
	case allKept:
		return "use another --textures mode, or raise --max-texture-size"
	case s.file != recipe.ModelFile:
		return "give --lods more faces"
	}
	return "raise --faces"
}

func (s *search) noteFaces(c *candidate, first, faces int, capped bool) {
	switch got := figures.Count(c.Cost.Triangles); {
	case faces < first && capped:
		c.findings.Add(fault.FacesLoweredToSource, "%s has %s faces, so as to be no larger than %s", s.file, got, s.above)
	case faces < first:
		c.findings.Add(fault.FacesLowered, "%s has %s faces, not %s, to fit its byte budgets", s.file, got, figures.Count(first))
	case faces > first:
		c.findings.Add(fault.FacesRaised, "%s has %s faces, because at %s it would be damaged", s.file, got, figures.Count(first))
	case int(c.Cost.Triangles) > first:
		c.findings.Add(fault.FacesRaised, "%s has %s faces, not %s, because its borders are locked", s.file, got, figures.Count(first))
	}
}

// colourLimit is 0, for none, when the user has asked for vertex colours, which
// cannot hold a texture's detail. A level of detail is seen from further away.
func (s *search) colourLimit() float64 {
	switch {
	case s.settings.GetTextures() == recipe.TexturesNone:
		return 0
	case s.file != recipe.ModelFile:
		return 1.5 * gate.MostColourError
	}
	return gate.MostColourError
}

func (s *search) tooLow(c *candidate, remedy string) error {
	b := gate.Damage(c.quality, s.colourLimit())
	var pose string
	if c.quality.DamagedPose != nil {
		pose = " (" + *c.quality.DamagedPose + ")"
	}
	f := fault.New(voxkilnv1.ReasonQualityTooLow, remedy, "%s would be damaged at %s faces%s: %.1f%s, over the limit of %v",
		s.file, figures.Count(c.Cost.Triangles), pose, b.Figure, b.Unit, b.Limit)
	f.Figure, f.Limit = &b.Figure, &b.Limit
	return f
}
