// Package fault builds the failures and findings that voxkiln reports.
package fault

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// New returns a failure with a formatted message. Quote users' text with %q.
func New(reason, remedy, format string, args ...any) *voxkilnv1.Failure {
	return &voxkilnv1.Failure{Reason: reason, Message: text(format, args), Remedy: remedy}
}

// Malformed refuses a file that breaks its format's rules.
func Malformed(remedy, format string, args ...any) error {
	return New(voxkilnv1.ReasonMalformed, remedy, format, args...)
}

// Unsupported refuses a sound file that uses something voxkiln cannot read.
func Unsupported(remedy, format string, args ...any) error {
	return New(voxkilnv1.ReasonUnsupported, remedy, format, args...)
}

// Limit refuses an input before allocating for it; what names the figure, such
// as "the width of image 3 in pixels".
func Limit(what string, figure, limit int64, remedy string) error {
	f := New(voxkilnv1.ReasonLimitExceeded, remedy, "%s is %s, over the limit of %s",
		what, humanize.Comma(figure), humanize.Comma(limit))
	f.Figure, f.Limit = new(float64(figure)), new(float64(limit))
	return f
}

// text formats a message as valid UTF-8, which protobuf strings must be.
func text(format string, args []any) string {
	return strings.ToValidUTF8(fmt.Sprintf(format, args...), "\uFFFD")
}

// Within says where in a file a failure is. It passes any other error on.
func Within(err error, format string, args ...any) error {
	if failure, ok := errors.AsType[*voxkilnv1.Failure](err); ok {
		failure.Message = text(format, args) + ": " + failure.Message
		return failure
	}
	return err
}

// Called names an object in a message: `mesh "door"`, or "an unnamed mesh". A very long name is cut short.
func Called(kind, name string) string {
	if name == "" {
		return "an unnamed " + kind
	}
	return fmt.Sprintf("%s %.200q", kind, name)
}

// Bug reports what can only be voxkiln's own fault.
func Bug(format string, args ...any) error {
	return New(voxkilnv1.ReasonInternal, "report this as a bug, with the source file", format, args...)
}
