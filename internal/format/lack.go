package format

import (
	"errors"
	"fmt"

	"github.com/voxkiln/voxkiln/internal/fault"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A Lack is an image file that a model names and that cannot be had. Whether that is
// a loss is known only once the meshes that use it have been read.
type Lack struct {
	// File is the name that the model gives. Problem follows it in a sentence, and ends with the remedy.
	File, Problem string
}

// LackOf returns the lack that a failure to open or read an image stands for, or nil if it must end the job.
func LackOf(file string, err error) *Lack {
	failure, _ := errors.AsType[*voxkilnv1.Failure](err)
	switch reason := failure.GetReason(); {
	case IsMissing(err):
		return &Lack{file, "is missing; " + Advice(err)}
	case reason == voxkilnv1.ReasonMalformed, reason == voxkilnv1.ReasonUnsupported:
		return &Lack{file, fmt.Sprintf("cannot be read: %s; %s", failure.Message, failure.Remedy)}
	}
	return nil
}

// Report makes a finding, which is a loss if the image would have shown. material is a name, or "".
func (l *Lack) Report(findings *fault.Findings, material string, shown bool) {
	kind := fault.TextureWithoutImage
	if shown {
		kind = fault.ImageLost
	}
	owner := ""
	if material != "" {
		owner = fmt.Sprintf(" of material %.100q", material)
	}
	findings.Add(kind, "the texture %.300q%s %s", l.File, owner, l.Problem)
}
