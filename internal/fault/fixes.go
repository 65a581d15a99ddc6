package fault

import (
	"errors"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Set returns the fix that lays settings over a recipe.
func Set(settings *voxkilnv1.Recipe) *voxkilnv1.Fix { return &voxkilnv1.Fix{Set: settings} }

// Clear returns the fix that leaves a setting out. Its name is that in JSON.
func Clear(name string) *voxkilnv1.Fix { return &voxkilnv1.Fix{Clear: []string{name}} }

// WithFixes adds to a failure the fixes that are not nil. It passes any other error on.
func WithFixes(err error, fixes ...*voxkilnv1.Fix) error {
	failure, ok := errors.AsType[*voxkilnv1.Failure](err)
	for _, fix := range fixes {
		if ok && fix != nil {
			failure.Fixes = append(failure.Fixes, fix)
		}
	}
	return err
}
